"""The Ethical Black Box: writing, mending and reading rosbag2 logs, without ROS."""
