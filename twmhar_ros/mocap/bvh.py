"""BVH. The libraries refuse position channels below the root, and names with spaces."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from twmhar_ros.mocap.markers import Markers

KEYWORD = re.compile(
    r"(?:^|(?<=[{}]))\s*(ROOT|JOINT|End Site|OFFSET|CHANNELS|[{}])([^{}\n]*)", re.I | re.M
)
MOTION = re.compile(r"^\s*MOTION\s+Frames\s*:\s*(\d+)\s+Frame\s+Time\s*:\s*(\S+)", re.I | re.M)


@dataclass
class _Node:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path) -> Markers:
    text = path.read_text("utf-8-sig", errors="replace")
    if not (motion := MOTION.search(text)):
        raise ValueError("it has no MOTION with Frames and Frame Time")
    nodes = _hierarchy(text[: motion.start()])
    stated, width = int(motion[1]), sum(len(node.channels) for node in nodes)
    rows = [line for line in text[motion.end() :].splitlines() if line.strip()]
    if len(rows) < max(stated, 1) or len(rows[-1].split()) < width:
        raise ValueError(f"it was cut short, at frame {len(rows)} of {stated}")
    values = np.loadtxt(rows, ndmin=2)
    if values.shape[1] != width:
        raise ValueError(
            f"its rows hold {values.shape[1]} numbers, and its joints {width} channels"
        )
    # A period such as 0.033333 stands for a whole rate.
    rate_hz = 1 / float(motion[2])
    rate_hz = round(rate_hz) if abs(round(rate_hz) / rate_hz - 1) < 1e-4 else rate_hz
    names = [node.name for node in nodes]
    return Markers(np.arange(len(values)) / rate_hz, names, _positions(nodes, values), None)


def _hierarchy(text: str) -> list[_Node]:
    nodes: list[_Node] = []
    open_nodes: list[int] = []
    for keyword, rest in KEYWORD.findall(text):
        match keyword.upper():
            case "ROOT" | "JOINT":
                nodes.append(_Node(rest.strip(), open_nodes[-1] if open_nodes else None))
            case "END SITE":
                nodes.append(_Node(f"EndSite{nodes[open_nodes[-1]].name}", open_nodes[-1]))
            case "{":
                open_nodes.append(len(nodes) - 1)
            case "}":
                open_nodes.pop()
            case "OFFSET":
                nodes[-1].offset = [float(word) for word in rest.split()]
            case "CHANNELS":
                nodes[-1].channels = rest.lower().split()[1:]
    if open_nodes or not nodes:
        raise ValueError("its hierarchy is empty, or its braces do not pair")
    return nodes


def _positions(nodes: list[_Node], values: np.ndarray) -> np.ndarray:
    positions = np.zeros((len(values), len(nodes), 3), np.float32)
    turns: list[np.ndarray] = []
    columns = iter(values.T)
    for index, node in enumerate(nodes):
        shift, turn = np.zeros((len(values), 3)), np.eye(3)
        for channel, column in zip(node.channels, columns, strict=False):
            if channel[1:] == "position":
                shift[:, "xyz".index(channel[0])] = column
            elif channel[1:] == "rotation":
                turn = turn @ Rotation.from_euler(channel[0], column[:, None], True).as_matrix()
        # Position channels take the offset's place, unless they are only there to be zero.
        shift = shift if shift.any() else shift + node.offset
        if node.parent is not None:
            shift = positions[:, node.parent] + (turns[node.parent] @ shift[..., None])[..., 0]
            turn = turns[node.parent] @ turn
        positions[:, index] = shift
        turns.append(turn)
    return positions
