"""Stands in for a robot and its radar: it drives round the simulated flat to each goal_pose."""

import array
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Quaternion, TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from std_msgs.msg import Header
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.radar.frames import as_complex
from twmhar_ros.search.flat import SimulatedFlat
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.robot_map import FREE, WALL
from twmhar_ros.search.transforms import pose_from_message

RADAR_AHEAD_M = 0.4
MAX_GOAL_M = 50.0


class SimulatedRobot(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("simulated_robot", **options)
        flat = self._flat = SimulatedFlat()
        self._pose, self._sequence = flat.first_pose, 0
        self._route: Iterator[Pose] = iter(())
        self._samples = flat.frames_at(self._pose)
        # The first frame compiles the simulator, which must not hold up a live one.
        next(self._samples)
        self._frames = self.create_publisher(msg.RadarFrame, "radar/frames", qos.FRAMES)
        self._odometry = self.create_publisher(Odometry, "odom", qos.RESULTS)
        self._transforms = TransformBroadcaster(self)
        mount = _transform(self._header("base_link"), "radar", Pose(RADAR_AHEAD_M, 0, 0))
        StaticTransformBroadcaster(self).sendTransform(mount)
        self.create_publisher(OccupancyGrid, "map", qos.LATCHED).publish(self._map())
        self.create_publisher(msg.RadarInfo, "radar/info", qos.LATCHED).publish(
            msg.RadarInfo(
                header=self._header("radar"), simulated=True, description=flat.radar.to_yaml()
            )
        )
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, qos.NEWEST)
        self.create_timer(1 / flat.radar.frame_rate_hz, self._step)

    def _header(self, frame_id: str) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=frame_id)

    def _map(self) -> OccupancyGrid:
        plan = self._flat.robot_map
        percent = np.select([plan.cells == WALL, plan.cells == FREE], [100, 0], -1).astype(np.int8)
        grid = OccupancyGrid(header=self._header("map"), data=array.array("b", percent.T.tobytes()))
        grid.info.resolution = plan.cell_m
        grid.info.width, grid.info.height = percent.shape
        grid.info.origin.position.x, grid.info.origin.position.y = plan.origin.place_m.tolist()
        return grid

    def _on_goal(self, message: PoseStamped) -> None:
        try:
            goal = _ahead(pose_from_message(message.pose, "goal_pose"), RADAR_AHEAD_M)
            if message.header.frame_id != "map" or goal.distance_m(self._pose) > MAX_GOAL_M:
                raise InputError(f"goal_pose must be in the frame map, within {MAX_GOAL_M:g} m")
            # What it sees on the way does not matter, since odometry says that it moves.
            samples = self._flat.frames_at(goal)
        except InputError as error:
            self.get_logger().error(str(error))
        else:
            self._route, self._samples = self._flat.drive(self._pose, goal), samples

    def _step(self) -> None:
        self._pose = next(self._route, self._pose)
        base, header = _ahead(self._pose, -RADAR_AHEAD_M), self._header("map")
        placed = _transform(header, "base_link", base)
        self._transforms.sendTransform(placed)
        odometry = Odometry(header=header, child_frame_id="base_link")
        odometry.pose.pose.position = conversion.points(np.array([base.x_m, base.y_m, 0]))[0]
        odometry.pose.pose.orientation = placed.transform.rotation
        self._odometry.publish(odometry)
        samples = as_complex(next(self._samples), self._flat.radar)
        header = Header(stamp=header.stamp, frame_id="radar")
        self._frames.publish(conversion.frame_to_message(samples, self._sequence, header, True))
        self._sequence += 1


def _ahead(pose: Pose, by_m: float) -> Pose:
    x_m, y_m = pose.to_map((by_m, 0)).tolist()
    return Pose(x_m, y_m, pose.yaw_rad)


def _transform(header: Header, child: str, pose: Pose) -> TransformStamped:
    message = TransformStamped(header=header, child_frame_id=child)
    place, half_rad = message.transform.translation, pose.yaw_rad / 2
    place.x, place.y = float(pose.x_m), float(pose.y_m)
    message.transform.rotation = Quaternion(z=math.sin(half_rad), w=math.cos(half_rad))
    return message
