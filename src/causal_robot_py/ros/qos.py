"""Quality-of-service profiles that publishers and subscribers must agree on."""

from rclpy.qos import DurabilityPolicy, QoSProfile

LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EVENTS = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A recorder or explainer that starts late still hears this many from each node."""
STATIC_TRANSFORMS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
