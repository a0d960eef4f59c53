"""The files that Gazebo and ros_gz_bridge read, derived from the settings and the profile."""
