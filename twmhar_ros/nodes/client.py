"""For robots: the occupants as they are now, and the services. It needs only the messages."""

import posixpath
import time
from collections.abc import Callable

import rclpy
from rclpy.node import Node
from std_srvs.srv import Trigger

from twmhar_ros.msg import OccupantArray, OccupantEvent
from twmhar_ros.nodes import qos


class OccupantClient:
    """The calls that wait spin `node` themselves, so do not make them from a callback."""

    def __init__(self, node: Node, namespace: str = "", stale_after_s: float = 1.0) -> None:
        self._node, self._namespace, self._stale_after_s = node, namespace, stale_after_s
        self._latest, self._heard_s = OccupantArray(), -float("inf")
        node.create_subscription(
            OccupantArray, self._name("occupants"), self._on_occupants, qos.NEWEST
        )

    @property
    def latest(self) -> OccupantArray:
        """The newest message or, if the system or the link is quiet, one that says no_data."""
        if time.monotonic() - self._heard_s > self._stale_after_s:
            return OccupantArray(
                status=OccupantArray.NO_DATA, reasons=["nothing is arriving on occupants"]
            )
        return self._latest

    @property
    def nobody_detected(self) -> bool:
        """False whenever the radar cannot tell."""
        latest = self.latest
        return latest.status == OccupantArray.OK and not latest.occupants

    def on_event(self, callback: Callable[[OccupantEvent], None]) -> None:
        self._node.create_subscription(OccupantEvent, self._name("events"), callback, qos.EVENTS)

    def wait_until_ok(self, timeout_s: float = 30.0) -> OccupantArray:
        """Raises TimeoutError, with the status and its reasons, if time runs out."""
        deadline_s = time.monotonic() + timeout_s
        while (latest := self.latest).status != OccupantArray.OK:
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"{latest.status}: {'; '.join(latest.reasons)}")
            rclpy.spin_once(self._node, timeout_sec=0.1)
        return latest

    def capture_background(self, timeout_s: float = 40.0) -> None:
        """Only for a room known to be empty."""
        self._call("capture_background", timeout_s)

    def save_background(self, timeout_s: float = 10.0) -> str:
        """Returns the file's path, on the machine that runs the imaging."""
        return self._call("save_background", timeout_s)

    def reset(self, timeout_s: float = 10.0) -> None:
        self._call("reset", timeout_s)

    def _name(self, name: str) -> str:
        return posixpath.join(self._namespace, name)

    def _on_occupants(self, message: OccupantArray) -> None:
        self._latest, self._heard_s = message, time.monotonic()

    def _call(self, service: str, timeout_s: float) -> str:
        deadline_s = time.monotonic() + timeout_s
        client = self._node.create_client(Trigger, self._name(service))
        try:
            if not client.wait_for_service(timeout_s):
                raise TimeoutError(f"{client.srv_name} is not available")
            reply = client.call_async(Trigger.Request())
            rclpy.spin_until_future_complete(
                self._node, reply, timeout_sec=max(0, deadline_s - time.monotonic())
            )
            if not reply.done():
                raise TimeoutError(f"{client.srv_name} did not answer")
        finally:
            self._node.destroy_client(client)
        if not reply.result().success:
            raise RuntimeError(f"{service}: {reply.result().message}")
        return reply.result().message
