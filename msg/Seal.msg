# Signs the messages that a log holds between the seal before it and itself.
# The black box writes these and does not publish them. The fields never change.

# JSON, whose form depends on its format_version.
string statement
# Ed25519, over the statement's bytes, in hex.
string signature
