"""Trials in simulation and on the robot, the networks learned from them, and their scores."""
