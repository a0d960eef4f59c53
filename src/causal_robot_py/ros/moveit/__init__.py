"""Planning with MoveIt 2, which never moves the robot. `planners` is the way in."""
