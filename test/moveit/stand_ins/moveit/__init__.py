"""Takes the place of `moveit_py` in the child process."""
