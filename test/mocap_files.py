"""Writes motion capture as other tools would."""

import ezc3d
import numpy as np

from twmhar_ros.skeleton import JOINTS

# From a y-up capture's axes, turned and shifted, to the radar's.
TO_RADAR = np.array([[0.6, 0, 0.8, 5], [0.8, 0, -0.6, 1], [0, 1, 0, 0], [0, 0, 0, 1]])
MOTIVE_BONES = {
    f"{side[0].upper()}{bone}": JOINTS.index(f"{side}_{joint}")
    for side in ("left", "right")
    for bone, joint in zip(
        ("Thigh", "Shin", "Foot", "UArm", "FArm", "Hand"),
        ("hip", "knee", "ankle", "shoulder", "elbow", "wrist"),
        strict=True,
    )
} | {"Head": JOINTS.index("head")}


def in_capture_axes(keypoints_m):
    return (keypoints_m - TO_RADAR[:3, 3]) @ TO_RADAR[:3, :3]


def write_c3d(path, keypoints_m, rate_hz, people=("Ann", "Bo", "Cy"), first_frame=0):
    capture, count = ezc3d.c3d(), keypoints_m.shape[1]
    point = capture["parameters"]["POINT"]
    point["RATE"]["value"], point["UNITS"]["value"] = [rate_hz], ["mm"]
    point["LABELS"]["value"] = [f"{name}:{joint}" for name in people[:count] for joint in JOINTS]
    capture["header"]["points"]["first_frame"] = first_frame
    capture["data"]["points"] = 1000 * keypoints_m.reshape(len(keypoints_m), -1, 3).T
    capture.write(str(path))
    return path


def _cells(values):
    return ["" if np.isnan(value) else f"{value:.4f}" for value in values.ravel()]


def write_trc(path, joints, units="m", rate_hz=20, delimiter="\t"):
    rows = [
        ["PathFileType", "4", "(X/Y/Z)", path.name],
        ["DataRate", "NumFrames", "NumMarkers", "Units"],
        [str(rate_hz), str(len(joints)), "17", units],
        ["Frame#", "Time", *(cell for joint in JOINTS for cell in (joint, "", ""))],
        ["", "", *(f"{axis}{i + 1}" for i in range(17) for axis in "XYZ")],
        [],
        *([str(i + 1), f"{i / rate_hz:.3f}", *_cells(each)] for i, each in enumerate(joints)),
    ]
    path.write_text("".join(delimiter.join(row) + "\n" for row in rows))
    return path


def write_motive_csv(path, keypoints_m, people, extra_header_rows=()):
    """Each bone has a rotation and a position. A marker shares a bone's name, and a prop is too."""
    bones = [
        (f"{name}:{bone}", p, j)
        for p, name in enumerate(people)
        for bone, j in MOTIVE_BONES.items()
    ]
    columns = [("Marker", f"{people[0]}:LShin", "Position", axis) for axis in "XYZ"]
    columns += [("Rigid Body", "Chair", "Position", axis) for axis in "XYZ"]
    for name, _, _ in bones:
        columns += [("Bone", name, "Rotation", axis) for axis in "XYZW"]
        columns += [("Bone", name, "Position", axis) for axis in "XYZ"]
    kinds, names, quantities, axes = map(",".join, zip(*columns, strict=True))
    lines = [
        "Format Version,1.23,Take Name,t,Length Units,Millimeters,Coordinate Space,Global",
        "",
        f",Type,{kinds}",
        f",Name,{names}",
        *extra_header_rows,
        f",,{quantities}",
        f"Frame,Time (Seconds),{axes}",
    ]
    for index, joints_m in enumerate(keypoints_m):
        cells = [
            c for _, p, j in bones for c in ("0", "0", "0", "1", *_cells(1000 * joints_m[p, j]))
        ]
        lines.append(",".join([str(index), f"{index / 20:.3f}", *"999999", *cells]))
    path.write_text("\n".join(lines) + "\n")
    return path
