"""Heatmaps as plain grey images and as points, made only for topics that someone reads."""

import array

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image, PointCloud2, PointField
from std_msgs.msg import Header

from twmhar_ros.display.palette import SHOWN_MAPS, SHOWN_RANGE_DB
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.nodes import qos

# Leaves out bare noise, which would be nearly every point.
CLOUD_FLOOR_DB = 6.0
CLOUD_FIELDS = [
    PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
    for index, name in enumerate(("x", "y", "z", "intensity"))
]


class Previews:
    """In both views the radar is on the left. Up is +y from above, and +z from the side."""

    def __init__(self, node: Node) -> None:
        self._publishers = [
            (node.create_publisher(Image, f"heatmaps/{title}/{view}", qos.NEWEST), read, name)
            for title, name in SHOWN_MAPS.items()
            for view, read in (("horizontal", Heatmaps.top_view), ("vertical", Heatmaps.side_view))
        ]
        self._clouds = {
            name: node.create_publisher(PointCloud2, f"heatmaps/{title}/points", qos.NEWEST)
            for title, name in SHOWN_MAPS.items()
        }

    def publish(self, heatmaps: Heatmaps, header: Header) -> None:
        for name, publisher in self._clouds.items():
            if publisher.get_subscription_count():
                publisher.publish(_cloud(heatmaps, name, header))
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


def _cloud(heatmaps: Heatmaps, name: str, header: Header) -> PointCloud2:
    """A point for each cell of the view from above, at the height of its strongest echo."""
    power_db, grid = heatmaps.top_view(name), heatmaps.grid
    x, y = np.nonzero(power_db > CLOUD_FLOOR_DB)
    height_m = heatmaps.top_view(f"{name}_height_m")[x, y]
    rows = np.column_stack([grid.centres_m(0)[x], grid.centres_m(1)[y], height_m, power_db[x, y]])
    data = rows.astype("<f4").tobytes()
    return PointCloud2(
        header=header,
        height=1,
        width=len(rows),
        fields=CLOUD_FIELDS,
        point_step=4 * len(CLOUD_FIELDS),
        row_step=len(data),
        data=array.array("B", data),
        is_dense=True,
    )
