"""Which nodes run with what, kept off the network, and watched."""
