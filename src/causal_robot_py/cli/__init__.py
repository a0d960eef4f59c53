"""The `causal-robot` command line."""
