# Sent ten times a second while the black box records.
string bag
# How many events of this bag are signed and on the disk. This is their acknowledgement.
uint64 events
# Events that a node sent and no log holds, counted since the recorder started.
uint64 missed_events
# The SHA-256 of the latest seal that is on the disk, in hex.
string seal
# On the disk that holds the bag.
uint64 free_bytes
# Why no placement may start. Empty if one may.
string refusal
