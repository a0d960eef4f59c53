"""Causal reasoning for a robot that stacks blocks."""

__version__ = "0.1.0"
