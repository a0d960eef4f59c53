"""Names that the command line needs before it loads anything."""

DEFAULT_NAMESPACE = "/causal_robot"
