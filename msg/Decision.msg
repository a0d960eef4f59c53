# Where to put a block on a tower, in the frame of the scene that it was decided from.
string scene_id
uint32 block
# Ids, bottom block first.
uint32[] tower
string policy
geometry_msgs/Pose pose
float64 p_stable
float64 standard_error
# False if the robot declines; the pose is then the best of a bad set.
bool accepted
# The map of candidates: one entry in each array for each placement that was weighed.
float64[] candidate_x
float64[] candidate_y
float64[] candidate_p_stable
# The noise, rule and seed that make the decision again, as JSON.
string method
