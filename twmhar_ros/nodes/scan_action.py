"""The inference node's `scan` action."""

import math
from dataclasses import dataclass
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from twmhar_ros import action, msg
from twmhar_ros.occupants.results import Result
from twmhar_ros.occupants.scan import Outcome, Scan

FEEDBACK_S = 0.5
MAX_SCANS = 16


@dataclass
class _Running:
    handle: Any
    scan: Scan
    done: Future
    clock_s: float
    seen: action.Scan.Result
    elapsed_s: float = 0.0
    feedback_s: float = 0.0


class ScanAction:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._running: list[_Running] = []
        self._server = ActionServer(
            node,
            action.Scan,
            "scan",
            self._execute,
            # A scan waits for results, so it must not block their callback.
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._judge,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def update(self, result: Result, occupants: msg.OccupantArray, coverage: OccupancyGrid) -> None:
        for each in list(self._running):
            # Step by step, since a bag's clock can jump back.
            before_s, each.clock_s = each.clock_s, self._clock_s()
            each.elapsed_s += max(0, each.clock_s - before_s)
            cancelled = each.handle.is_cancel_requested
            outcome = Outcome.CANCELLED if cancelled else each.scan.update(result, each.elapsed_s)
            if outcome != Outcome.MOVED:
                each.seen.occupants, each.seen.coverage = occupants, coverage
            if outcome:
                self._running.remove(each)
                each.seen.outcome = outcome.value
                each.done.set_result(each.seen)
            elif each.elapsed_s >= each.feedback_s:
                each.feedback_s = each.elapsed_s + FEEDBACK_S
                each.handle.publish_feedback(
                    action.Scan.Feedback(
                        elapsed_s=each.elapsed_s, occupants=occupants, coverage=coverage
                    )
                )

    def _judge(self, goal: action.Scan.Goal) -> GoalResponse:
        if not (0 <= goal.min_duration_s <= goal.timeout_s < math.inf and goal.timeout_s):
            problem = "it needs 0 <= min_duration_s <= timeout_s, and a finite timeout_s over 0"
        elif len(self._running) >= MAX_SCANS:
            problem = f"{MAX_SCANS} are under way"
        else:
            return GoalResponse.ACCEPT
        self._node.get_logger().warning(f"a scan is refused: {problem}")
        return GoalResponse.REJECT

    async def _execute(self, handle: Any) -> action.Scan.Result:
        scan = Scan(handle.request.timeout_s, handle.request.min_duration_s)
        done = Future(executor=self._node.executor)
        self._running.append(_Running(handle, scan, done, self._clock_s(), action.Scan.Result()))
        result = await done
        if result.outcome == Outcome.CANCELLED:
            handle.canceled()
        elif result.outcome == Outcome.MOVED:
            handle.abort()
        else:
            handle.succeed()
        return result

    def _clock_s(self) -> float:
        return self._node.get_clock().now().nanoseconds * 1e-9
