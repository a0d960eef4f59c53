# Sent twice a second while the black box records.
string bag
uint64 events
# On the disk that holds the bag.
uint64 free_bytes
