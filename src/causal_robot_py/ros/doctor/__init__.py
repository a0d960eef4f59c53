"""Checks of a live system, none of which moves the robot."""
