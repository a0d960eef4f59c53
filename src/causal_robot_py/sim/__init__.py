"""The embedded robot, table and camera, on PyBullet."""
