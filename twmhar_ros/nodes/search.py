"""Joins every radar's occupants into one lasting list on the map, and serves the page."""

import math
import posixpath
import threading
import time
from pathlib import Path
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_srvs.srv import Trigger

from twmhar_ros.display.search_server import PageServer, is_loopback
from twmhar_ros.errors import InputError
from twmhar_ros.nodes import qos
from twmhar_ros.nodes.diagnostics import steady_clock
from twmhar_ros.nodes.parameters import declare
from twmhar_ros.nodes.search_inputs import Mailbox, RadarInput, TransformInput
from twmhar_ros.nodes.search_outputs import SearchOutputs
from twmhar_ros.nodes.search_parameters import SearchParameters
from twmhar_ros.search.building import Snapshot, problem_kind
from twmhar_ros.search.lists import Lists
from twmhar_ros.search.robot_map import RobotMap
from twmhar_ros.search.scanner import SAMPLE_EVERY_S, SILENT_AFTER_S
from twmhar_ros.search.transforms import TF_TYPE, Transforms
from twmhar_ros.srv import MarkPerson

OCCUPANTS_TYPE = "twmhar_ros/msg/OccupantArray"
DEMO_NAMESPACE = "/twmhar_demo"
DISCOVER_EVERY_S = 2.5
# A mapper sends its whole map every few seconds, and planning needs it less often.
MAP_EVERY_S = 15.0
JUMP_SHOWN_S = 300.0


class Search(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("search", **options)
        settings = self._settings = declare(self, SearchParameters)
        self._transforms = Transforms(settings.map_frame)
        frame = self._transforms.map_frame
        self._lists = Lists(Path(settings.database).expanduser(), frame, settings)
        self._outputs = SearchOutputs(self, frame)
        self._maps = Mailbox(self, OccupancyGrid, "map", qos.LATCHED)
        self._robot_map: RobotMap | None = None
        self._radars: dict[str, RadarInput] = {}
        self._transform_topics: dict[str, TransformInput] = {}
        # What is wrong, by what it concerns, and until when it is shown.
        self._problems: dict[str, tuple[str, float]] = {}
        self._logged: set[str] = set()
        self._discovered_s = self._mapped_s = -math.inf
        # The page's marks come on another thread.
        self._lock = threading.Lock()
        self._page: PageServer | None = None
        self._discover()
        snapshot = self._report()
        self.get_logger().info(
            f"the list is in {self._lists.current.store.path}, with {len(snapshot.entries)} entries"
        )
        if settings.page:
            host = settings.page_host
            token = "" if is_loopback(host) else self._lists.token
            self._page = PageServer(snapshot, self._mark, host, settings.page_port, token)
            self.get_logger().info(f"the page is at {self._page.address}")
        self.create_service(MarkPerson, "search/mark", self._on_mark)
        self.create_service(Trigger, "search/start_afresh", self._on_start_afresh)
        self.create_timer(SAMPLE_EVERY_S, self._update, clock=steady_clock())

    def _now_s(self) -> float:
        return self.get_clock().now().nanoseconds * 1e-9

    def _complain(self, about: str, problem: str, for_s: float = math.inf) -> None:
        self._problems[about] = problem, time.monotonic() + for_s

    def _update(self) -> None:
        with self._lock:
            if time.monotonic() - self._discovered_s > DISCOVER_EVERY_S:
                self._discover()
            for topic in self._transform_topics.values():
                topic.feed(self._transforms)
            for jump in self._transforms.take_jumps():
                self._complain("jump", jump, JUMP_SHOWN_S)
            self._take_map()
            for namespace, radar in self._radars.items():
                try:
                    self._take_result(namespace, radar)
                except (InputError, OSError) as error:
                    self._complain(namespace, f"{namespace}: {error}", SILENT_AFTER_S)
            self._report()

    def _discover(self) -> None:
        self._discovered_s = time.monotonic()
        topics = self.get_topic_names_and_types()
        namespaces = [posixpath.join(self.get_namespace(), name) for name in self._settings.radars]
        namespaces = namespaces or [
            posixpath.dirname(name)
            for name, kinds in topics
            if name.endswith("/occupants")
            and OCCUPANTS_TYPE in kinds
            and not name.startswith(DEMO_NAMESPACE)
        ]
        for namespace in {name.rstrip("/") or "/" for name in namespaces} - self._radars.keys():
            self._radars[namespace] = RadarInput(self, namespace)
        found = {name for name, kinds in topics if TF_TYPE in kinds and _is_tf(name)}
        try:
            for name in (found | {"/tf", "/tf_static"}) - self._transform_topics.keys():
                self._transform_topics[name] = TransformInput(self, name)
        except ModuleNotFoundError as error:
            self._complain("tf", f"transforms cannot be read: {error}")

    def _take_map(self) -> None:
        if time.monotonic() - self._mapped_s < MAP_EVERY_S or not (grid := self._maps.take()):
            return
        self._mapped_s = time.monotonic()
        try:
            if grid.header.frame_id.lstrip("/") != self._transforms.map_frame:
                raise InputError(f"it is in the frame {grid.header.frame_id!r}")
            self._robot_map = RobotMap.from_message(grid)
            self._problems.pop("map", None)
        except InputError as error:
            self._complain("map", f"the robot's map is not used: {error}")

    def _take_result(self, namespace: str, radar: RadarInput) -> None:
        if not (taken := radar.take()):
            return
        (result, frame_id, stamp_s), now_s = taken, self._now_s()
        pose = self._transforms.place(namespace, result, frame_id, stamp_s, now_s)
        self._lists.for_result(result).observe(namespace, now_s, result, pose)
        if abs(now_s - stamp_s) > SILENT_AFTER_S:
            problem = (
                f"{namespace}: its clock is {abs(now_s - stamp_s):.0f} s "
                f"{'behind' if stamp_s < now_s else 'ahead of'} the search's"
            )
            self._complain(f"{namespace} clock", problem, SILENT_AFTER_S)

    def _report(self) -> Snapshot:
        search, now_s = self._lists.current, self._now_s()
        search.robot_map = self._robot_map
        problems = [text for text, until_s in self._problems.values() if time.monotonic() < until_s]
        problems += ["no radar has been heard"] * (not search.has_radars)
        snapshot = search.snapshot(now_s, (*problems, *self._lists.problems(now_s)))
        self._outputs.publish(snapshot)
        if self._page:
            self._page.show(snapshot)
        kinds = {problem_kind(problem): problem for problem in snapshot.problems}
        for kind in kinds.keys() - self._logged:
            self.get_logger().warning(kinds[kind])
        self._logged = set(kinds)
        return snapshot

    def _mark(self, id: int, verdict: str | None, note: str | None) -> int:
        with self._lock:
            id = self._lists.current.mark(id, verdict, note)
            self._report()
        return id

    def _on_mark(self, request: MarkPerson.Request, reply: MarkPerson.Response) -> Any:
        try:
            id = self._mark(request.id, request.mark, request.note or None)
            reply.success, reply.message = True, f"entry {id} is {request.mark or 'unmarked'}"
        except InputError as error:
            reply.message = str(error)
        return reply

    def _on_start_afresh(self, _: Trigger.Request, reply: Trigger.Response) -> Any:
        try:
            with self._lock:
                reply.message = f"the earlier list is in {self._lists.start_afresh()}"
                self._report()
            reply.success = True
        except (InputError, OSError) as error:
            reply.message = str(error)
        return reply

    def destroy_node(self) -> None:
        if self._page:
            self._page.close()
        self._lists.close()
        super().destroy_node()


def _is_tf(topic: str) -> bool:
    return posixpath.basename(topic) in ("tf", "tf_static") and not topic.startswith(DEMO_NAMESPACE)
