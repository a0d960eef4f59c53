"""One module per command, each with a function named `command`.

A command imports the library inside that function, so that `--help` loads none of it.
"""
