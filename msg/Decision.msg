# Where to put a block on a tower, in the frame of the scene that it was decided from.
string scene_id
uint32 block
# Ids, bottom block first.
uint32[] tower
string policy
geometry_msgs/Pose pose
float64 p_stable
float64 standard_error
# False if the robot declines, stops or looks again; the pose is then the best that it had.
bool accepted
# Whether the robot should take another look, and then ask again.
bool look_again
# The map of candidates: one entry in each array for each placement that was weighed.
float64[] candidate_x
float64[] candidate_y
float64[] candidate_p_stable
# As JSON: what makes the decision again, such as its noise, rule and seed, and despot's alternatives.
string method
