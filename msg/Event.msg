# The envelope of all that the black box must remember. Its fields never change.
builtin_interfaces/Time stamp
# The node that speaks.
string source
# Names one life of the source, within which sequence counts up from 0.
string run
uint64 sequence
# Empty outside an episode.
string episode
string kind
uint16 format_version 1
# JSON, whose form depends on kind and format_version.
string payload
