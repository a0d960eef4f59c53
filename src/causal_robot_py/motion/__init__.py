"""Pick and place as named stages, and the built-in motion planner."""
