"""Named QoS profiles. All are reliable: best effort loses most large messages."""

from rclpy.qos import DurabilityPolicy, QoSProfile

# Deep enough to ride out a hiccup with no hole in the window, and too shallow to hide a backlog.
FRAMES = QoSProfile(depth=10)
RESULTS = QoSProfile(depth=10)
NEWEST = QoSProfile(depth=1)
EVENTS = QoSProfile(depth=100)
# A recorder that joins late still gets these.
JOURNAL = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
