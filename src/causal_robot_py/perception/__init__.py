"""From a camera's image to markers, to blocks, to a latched scene. Nothing here needs ROS."""
