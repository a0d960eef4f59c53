"""Quality-of-service profiles that publishers and subscribers must agree on."""

from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile

LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EVENTS = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A recorder or explainer that starts late still hears this many from each node."""
ALL_EVENTS = QoSProfile(history=HistoryPolicy.KEEP_ALL, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For a reader, whose queue all the nodes share and would overflow while it catches up."""
STATIC_TRANSFORMS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
