"""The task: its causal model, prediction, placement and the loop."""
