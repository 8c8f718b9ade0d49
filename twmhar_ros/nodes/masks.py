"""The masked zones: from the parameter, or from radar/masked_zones in a replay."""

from rclpy.node import Node
from std_msgs.msg import Header

from twmhar_ros import msg
from twmhar_ros.imaging.zones import Zone, zones_from
from twmhar_ros.nodes.journal import Journal
from twmhar_ros.nodes.parameters import InferenceParameters, on_change
from twmhar_ros.radar.frames import seconds
from twmhar_ros.radar.timeline import NEAR_S


class Masks:
    """Once the parameter has been set, it wins over a replay."""

    def __init__(self, node: Node, settings: InferenceParameters) -> None:
        self._journal = Journal(
            node,
            msg.MaskedZones,
            "radar/masked_zones",
            lambda message: zones_from(list(message.zones_m)),
            settings.replayed_bag,
        )
        self._stated: list[Zone] | None = None
        self._is_new, self._last_s = False, 0.0
        if settings.masked_zones_m:
            self._state(settings)
        on_change(node, InferenceParameters, self._state)

    def before_frame(self, header: Header) -> list[Zone] | None:
        """The zones, if they change."""
        last_s, self._last_s = self._last_s, seconds(header.stamp)
        rewound = self._last_s < last_s - NEAR_S
        if rewound:
            self._journal.rewind()
        if self._stated is None:
            replayed = self._journal.take(self._last_s)
            return [] if rewound and replayed is None else replayed
        if not (self._is_new or rewound):
            return None
        self._is_new = False
        values_m = [value for zone in self._stated for value in zone]
        self._journal.write(msg.MaskedZones(header=header, zones_m=values_m))
        return self._stated

    def _state(self, settings: InferenceParameters) -> None:
        self._stated, self._is_new = zones_from(settings.masked_zones_m), True
