"""For robots: occupants, scans, services and the search. It needs only the messages."""

import posixpath
import time
from collections.abc import Callable, Sequence
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time
from std_srvs.srv import Trigger

from twmhar_ros.action import Scan
from twmhar_ros.msg import FoundPersonArray, OccupantArray, OccupantEvent
from twmhar_ros.nodes import qos
from twmhar_ros.srv import MarkPerson

ANSWER_S = 10.0
# A system that is starting may first have to compile its kernels.
START_S = 90.0
# The search has planned afresh within this time.
REPLANNED = Duration(seconds=3.5)


class _Client:
    """The calls that wait spin `node` themselves, so do not make them from a callback."""

    def __init__(self, node: Node, namespace: str) -> None:
        self._node, self._namespace = node, namespace

    def _name(self, name: str) -> str:
        return posixpath.join(self._namespace, name)

    def _ask(self, kind: type, service: str, request: Any, timeout_s: float) -> Any:
        deadline_s = time.monotonic() + timeout_s
        client = self._node.create_client(kind, self._name(service))
        try:
            if not client.wait_for_service(timeout_s):
                raise TimeoutError(f"{client.srv_name} is not available")
            left_s = max(0, deadline_s - time.monotonic())
            return self._await(client.call_async(request), left_s, client.srv_name)
        finally:
            self._node.destroy_client(client)

    def _await(self, reply: Any, timeout_s: float, name: str) -> Any:
        rclpy.spin_until_future_complete(self._node, reply, timeout_sec=timeout_s)
        if not reply.done():
            raise TimeoutError(f"{name} did not answer")
        return reply.result()


class OccupantClient(_Client):
    """For one radar."""

    def __init__(self, node: Node, namespace: str = "", stale_after_s: float = 1.0) -> None:
        super().__init__(node, namespace)
        self._stale_after_s = stale_after_s
        self._latest, self._heard_s = OccupantArray(), -float("inf")
        node.create_subscription(
            OccupantArray, self._name("occupants"), self._on_occupants, qos.NEWEST
        )
        self._coverage: OccupancyGrid | None = None
        node.create_subscription(
            OccupancyGrid, self._name("coverage"), self._on_coverage, qos.LATCHED
        )
        self._scans: ActionClient | None = None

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

    @property
    def coverage(self) -> OccupancyGrid | None:
        """None when there is no data."""
        return None if self.latest.status == OccupantArray.NO_DATA else self._coverage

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

    def scan(
        self,
        timeout_s: float = 120.0,
        min_duration_s: float = 0.0,
        on_feedback: Callable[[Scan.Feedback], None] = lambda _: None,
    ) -> Scan.Result:
        """Call once parked. Raises TimeoutError if the system or the link goes quiet."""
        scans = self._scans = self._scans or ActionClient(self._node, Scan, self._name("scan"))
        if not scans.wait_for_server(START_S):
            raise TimeoutError(f"the action {self._name('scan')} is not available")
        heard_s = time.monotonic()

        def hear(message: Any) -> None:
            nonlocal heard_s
            heard_s = time.monotonic()
            on_feedback(message.feedback)

        goal = Scan.Goal(timeout_s=float(timeout_s), min_duration_s=float(min_duration_s))
        handle = self._await(scans.send_goal_async(goal, hear), START_S, "scan")
        if not handle.accepted:
            raise RuntimeError(f"a scan of {min_duration_s} to {timeout_s} s was refused")
        reply, heard_s = handle.get_result_async(), time.monotonic()
        try:
            while not reply.done():
                if time.monotonic() - heard_s > ANSWER_S:
                    raise TimeoutError("the scan has gone quiet")
                rclpy.spin_once(self._node, timeout_sec=0.1)
        finally:
            if not reply.done() and rclpy.ok(context=self._node.context):
                handle.cancel_goal_async()
        return reply.result().result

    def set_wall(self, distance_m: float, thickness_m: float, permittivity: float) -> None:
        """A thickness of 0 means no wall."""
        self._set("radar_driver", "wall", (distance_m, thickness_m, permittivity))

    def set_area(
        self, x_m: Sequence[float], y_m: Sequence[float], z_m: Sequence[float] = (0, 2.4)
    ) -> None:
        self._set("radar_driver", "radar_area_m", (*x_m, *y_m, *z_m))

    def set_masked_zones(self, *zones_m: Sequence[float]) -> None:
        """Each is x low, x high, y low and y high. With none, nothing is masked."""
        values = [value for zone in zones_m for value in zone]
        self._set("rhacnet_inference", "masked_zones_m", values)

    def capture_background(self, timeout_s: float = 40.0) -> None:
        """Only for a room known to be empty."""
        self._call("capture_background", timeout_s)

    def save_background(self, timeout_s: float = 10.0) -> str:
        """Returns the file's path, on the machine that runs the imaging."""
        return self._call("save_background", timeout_s)

    def reset(self, timeout_s: float = 10.0) -> None:
        self._call("reset", timeout_s)

    def _on_occupants(self, message: OccupantArray) -> None:
        self._latest, self._heard_s = message, time.monotonic()

    def _on_coverage(self, message: OccupancyGrid) -> None:
        self._coverage = message

    def _set(self, node: str, name: str, values: Sequence[float]) -> None:
        parameter = Parameter(name, Parameter.Type.DOUBLE_ARRAY, [float(each) for each in values])
        request = SetParametersAtomically.Request(parameters=[parameter.to_parameter_msg()])
        service = f"{node}/set_parameters_atomically"
        result = self._ask(SetParametersAtomically, service, request, ANSWER_S).result
        if not result.successful:
            raise RuntimeError(f"{name}: {result.reason}")

    def _call(self, service: str, timeout_s: float) -> str:
        reply = self._ask(Trigger, service, Trigger.Request(), timeout_s)
        if not reply.success:
            raise RuntimeError(f"{service}: {reply.message}")
        return reply.message


class SearchClient(_Client):
    """For the search node's list."""

    def __init__(self, node: Node, namespace: str = "") -> None:
        super().__init__(node, namespace)
        self.latest: FoundPersonArray | None = None
        node.create_subscription(
            FoundPersonArray, self._name("search/people"), self._on_people, qos.LATCHED
        )

    def next_pose(self, timeout_s: float = 30.0) -> PoseStamped | None:
        """Where to put the radar's frame, given all that was seen before this call.

        None means that no pose would add anything. Raises RuntimeError if the search cannot tell.
        """
        deadline_s, since = time.monotonic() + timeout_s, self._node.get_clock().now()
        while not self.latest or Time.from_msg(self.latest.header.stamp) < since + REPLANNED:
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"no new list has come on {self._name('search/people')}")
            rclpy.spin_once(self._node, timeout_sec=0.1)
        if self.latest.has_next_pose:
            return PoseStamped(header=self.latest.header, pose=self.latest.next_pose)
        if self.latest.problems:
            raise RuntimeError("; ".join(self.latest.problems))
        return None

    def mark(self, id: int, mark: str, note: str = "") -> None:
        """`mark` is confirmed, rescued or false. Empty takes it off."""
        request = MarkPerson.Request(id=id, mark=mark, note=note)
        reply = self._ask(MarkPerson, "search/mark", request, ANSWER_S)
        if not reply.success:
            raise RuntimeError(reply.message)

    def _on_people(self, message: FoundPersonArray) -> None:
        self.latest = message
