# A box of even density. Block n carries marker n.
uint32 id
# Of its centre.
geometry_msgs/PoseWithCovariance pose
geometry_msgs/Vector3 size
float64 mass 0.1
# Whether it lies flat at the height of the table or of a block.
bool resting true
# Whether the marker on its top was read, which shows that nothing covers it.
bool top_visible
# Whether it is hidden, and its pose is the one from an earlier scene.
bool remembered
