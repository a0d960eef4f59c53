"""Nodes, clients and conversions: the only package that imports ROS."""
