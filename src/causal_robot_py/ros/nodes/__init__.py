"""One module per node. A node converts, calls the library and converts back."""
