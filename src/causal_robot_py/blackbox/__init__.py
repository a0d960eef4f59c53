"""The Ethical Black Box: writing, verifying, mending and reading rosbag2 logs, without ROS."""
