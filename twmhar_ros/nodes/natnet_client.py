"""Publishes OptiTrack's skeletons, in Motive's own axes and on its own clock."""

from typing import Any

from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.mocap.mapping import Mapping
from twmhar_ros.mocap.optitrack import MotiveClient
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.diagnostics import Diagnostics, steady_clock
from twmhar_ros.nodes.parameters import NatnetParameters, declare

POLL_S = 0.005
MAX_STAMP_S = 2.0**31


class NatnetClient(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("natnet_client", **options)
        settings = declare(self, NatnetParameters)
        if not settings.natnet_server:
            raise InputError("natnet_server: give the address of the machine that runs Motive")
        self._client = MotiveClient(
            settings.natnet_server,
            settings.natnet_local_address,
            Mapping.load(settings.mapping_file) if settings.mapping_file else Mapping(),
            settings.natnet_multicast_address,
            settings.natnet_command_port,
            settings.natnet_data_port,
        )
        self._diagnostics = Diagnostics(self)
        self._publisher = self.create_publisher(msg.SkeletonArray, "mocap/skeletons", qos.EVENTS)
        self.create_timer(POLL_S, self._poll, clock=steady_clock())

    def _poll(self) -> None:
        arrived = Header(stamp=self.get_clock().now().to_msg())
        try:
            captures = self._client.poll()
        except InputError as error:
            self._diagnostics.complain(str(error))
            return
        for number, time_s, people in captures:
            if 0 <= time_s < MAX_STAMP_S:
                header = Header(stamp=Time(seconds=time_s).to_msg(), frame_id="mocap")
                self._publisher.publish(
                    conversion.skeletons_to_message(people, header, False, number)
                )
                self._diagnostics.count(arrived, number)

    def destroy_node(self) -> None:
        self._client.close()
        super().destroy_node()
