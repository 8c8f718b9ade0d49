"""Publishes where the radar is on the robot. Importing this fails where tf2_ros is absent."""

from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from tf2_ros import StaticTransformBroadcaster

from twmhar_ros.nodes.parameters import DriverParameters


def publish_mount(node: Node, settings: DriverParameters) -> None:
    mount = TransformStamped(child_frame_id=settings.frame_id)
    mount.header.frame_id = settings.mount_frame
    mount.header.stamp = node.get_clock().now().to_msg()
    x, y, z = settings.mount_xyz_m or (0.0, 0.0, 0.0)
    mount.transform.translation = Vector3(x=x, y=y, z=z)
    turn = Rotation.from_euler("xyz", settings.mount_rpy_deg or (0, 0, 0), degrees=True)
    x, y, z, w = turn.as_quat().tolist()
    mount.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
    StaticTransformBroadcaster(node).sendTransform(mount)
