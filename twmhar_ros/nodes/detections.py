"""Occupants as vision_msgs detections. Importing this fails where vision_msgs is absent."""

import numpy as np
from geometry_msgs.msg import Vector3
from std_msgs.msg import Header
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from twmhar_ros.nodes.conversion import points
from twmhar_ros.occupants.results import Occupant, Result

FLESH_M = 0.1
UNKNOWN_POSE_HALF_SIZE_M = 0.3


def detections_message(result: Result, header: Header) -> Detection3DArray:
    return Detection3DArray(
        header=header, detections=[_detection(each, header) for each in result.occupants]
    )


def _detection(occupant: Occupant, header: Header) -> Detection3D:
    joints_m, margin_m = occupant.keypoints_m, FLESH_M
    if joints_m is None:
        joints_m, margin_m = occupant.position_m[None], UNKNOWN_POSE_HALF_SIZE_M
    low_m, high_m = joints_m.min(axis=0) - margin_m, joints_m.max(axis=0) + margin_m
    hypothesis = ObjectHypothesisWithPose()
    hypothesis.hypothesis.class_id = occupant.activity
    hypothesis.hypothesis.score = occupant.confidence * occupant.activity_probabilities.get(
        occupant.activity, 1
    )
    hypothesis.pose.pose.position = points(occupant.position_m)[0]
    hypothesis.pose.covariance = np.pad(occupant.covariance_m2, (0, 3)).ravel()
    detection = Detection3D(header=header, id=str(occupant.id), results=[hypothesis])
    detection.bbox.center.position = points((low_m + high_m) / 2)[0]
    x, y, z = (high_m - low_m).tolist()
    detection.bbox.size = Vector3(x=x, y=y, z=z)
    return detection
