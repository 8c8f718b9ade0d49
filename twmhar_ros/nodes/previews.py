"""Heatmaps as plain grey images, made only for topics that someone reads."""

import array

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from twmhar_ros.display.palette import SHOWN_MAPS, SHOWN_RANGE_DB
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.nodes import qos


class Previews:
    """In both views the radar is on the left. Up is +y from above, and +z from the side."""

    def __init__(self, node: Node) -> None:
        self._publishers = [
            (node.create_publisher(Image, f"heatmaps/{title}/{view}", qos.NEWEST), read, name)
            for title, name in SHOWN_MAPS.items()
            for view, read in (("horizontal", Heatmaps.top_view), ("vertical", Heatmaps.side_view))
        ]

    def publish(self, heatmaps: Heatmaps, header: Header) -> None:
        for publisher, read, name in self._publishers:
            if publisher.get_subscription_count():
                grey = np.interp(read(heatmaps, name).T[::-1], SHOWN_RANGE_DB, (0, 255)).astype(
                    np.uint8
                )
                height, width = grey.shape
                data = array.array("B", grey.tobytes())
                publisher.publish(
                    Image(
                        header=header,
                        height=height,
                        width=width,
                        encoding="mono8",
                        step=width,
                        data=data,
                    )
                )
