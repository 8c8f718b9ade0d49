"""Reads a heatmap preview with cv_bridge, colours it with OpenCV, and saves it.

./run python examples/save_preview.py dynamic.png
"""

import sys

import cv2
import rclpy
from cv_bridge import CvBridge
from rclpy.utilities import remove_ros_args
from rclpy.wait_for_message import wait_for_message
from sensor_msgs.msg import Image

if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("save_preview")
    arrived, message = wait_for_message(Image, node, "heatmaps/dynamic/horizontal", time_to_wait=30)
    if not arrived:
        sys.exit("no preview came within 30 s; is the system running?")
    grey = cv2.resize(CvBridge().imgmsg_to_cv2(message), None, fx=6, fy=10)
    cv2.imwrite(remove_ros_args()[1], cv2.applyColorMap(grey, cv2.COLORMAP_VIRIDIS))
