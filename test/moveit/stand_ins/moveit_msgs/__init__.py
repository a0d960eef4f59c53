"""As much of `moveit_msgs` as the drivers use, for machines without it."""
