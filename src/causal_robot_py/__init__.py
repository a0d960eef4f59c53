"""Causal reasoning for a robot that stacks blocks."""
