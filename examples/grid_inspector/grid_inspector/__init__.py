"""An inspection robot that uses causal_robot only through its actions and its events topic."""
