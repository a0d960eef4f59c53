# Sent twice a second while the black box records.
string bag
uint64 events
