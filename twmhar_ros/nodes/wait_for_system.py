"""Exits once the imaging and inference nodes listen, so that a bag is not played too early."""

import time
from typing import Any

from rclpy.node import Node

# Lets the nodes finish matching with each other.
SETTLE_S = 0.5


def system_listens(node: Node) -> bool:
    """By the nodes' names, since a recorder or a monitor subscribes to the same topics."""
    return all(
        any(
            each.node_name == name
            for each in node.get_subscriptions_info_by_topic(node.resolve_topic_name(topic))
        )
        for name, topic in (("heatmap_imaging", "radar/frames"), ("rhacnet_inference", "heatmaps"))
    )


class WaitForSystem(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("wait_for_system", **options)
        self.create_timer(0.1, self._check)

    def _check(self) -> None:
        if system_listens(self):
            time.sleep(SETTLE_S)
            raise SystemExit(0)
