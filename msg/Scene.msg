# An immutable snapshot of the blocks. The stamp is that of its last camera frame.
std_msgs/Header header
string id
float64 table_height
Block[] blocks
