"""Writes a bag that `ros2 bag play` takes."""

import sqlite3
from pathlib import Path
from typing import Any

import numpy as np
from rosbags import interfaces
from rosbags.rosbag2 import StoragePlugin, Writer

from twmhar_ros.radar.bags import types
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import as_complex
from twmhar_ros.skeleton import People

INFO_PERIOD_S = 1.0
# A stamp of zero means "no time" to much of ROS.
START_S = 1000.0


def _qos(latched: bool) -> interfaces.Qos:
    forever, durability = interfaces.QosTime(0, 0), interfaces.QosDurability
    return interfaces.Qos(
        interfaces.QosHistory.KEEP_LAST, 10, interfaces.QosReliability.RELIABLE,
        durability.TRANSIENT_LOCAL if latched else durability.VOLATILE,
        forever, forever, interfaces.QosLiveliness.AUTOMATIC, forever, False,
    )  # fmt: skip


class BagWriter(Writer):
    def __init__(
        self, path: Path, storage: str, radar: Radar, background: np.ndarray | None, simulated: bool
    ) -> None:
        super().__init__(path, version=8, storage_plugin=StoragePlugin[storage.upper()])
        self._radar, self._simulated = radar, simulated
        self._background_iq = (
            np.zeros(0, np.float32) if background is None else background.view(np.float32).ravel()
        )
        self._topics: dict[str, interfaces.Connection] = {}
        self._info_due_s = 0.0

    def write_frame(self, sequence: int, time_s: float, samples: np.ndarray) -> None:
        if time_s >= self._info_due_s:
            # A moment early, so that a player has delivered it before the frame.
            early_s = time_s - (0.5 if not self._topics else 0.001)
            self._write(
                types.INFO_TOPIC,
                types.INFO,
                early_s,
                description=self._radar.to_yaml(),
                background_iq=self._background_iq,
            )
            self._info_due_s = time_s + INFO_PERIOD_S
        tx, rx, count = self._radar.frame_shape
        iq = as_complex(samples, self._radar).view(np.float32).ravel()
        self._write(
            types.FRAMES_TOPIC,
            types.FRAME,
            time_s,
            sequence=sequence,
            transmitters=tx,
            receivers=rx,
            samples=count,
            iq=iq,
        )

    def write_skeletons(self, time_s: float, people: People) -> None:
        classes = types.typestore().types
        point, skeleton = classes["geometry_msgs/msg/Point"], classes[types.SKELETON]
        skeletons = [
            skeleton(
                id=person,
                keypoints=[point(*joint_m) for joint_m in each.keypoints_m.tolist()],
                activity=each.activity,
            )
            for person, each in people.items()
        ]
        self._write(types.SKELETONS_TOPIC, types.SKELETONS, time_s, sequence=0, skeletons=skeletons)

    def _write(self, topic: str, kind: str, time_s: float, **fields: Any) -> None:
        store, time_ns = types.typestore(), round((START_S + time_s) * 1e9)
        if topic not in self._topics:
            qos = [_qos(latched=topic == types.INFO_TOPIC)]
            self._topics[topic] = self.add_connection(
                f"/{topic}", kind, typestore=store, offered_qos_profiles=qos
            )
        stamp = store.types["builtin_interfaces/msg/Time"](*divmod(time_ns, 10**9))
        header = store.types["std_msgs/msg/Header"](stamp, "radar")
        message = store.types[kind](header=header, simulated=self._simulated, **fields)
        try:
            self.write(self._topics[topic], time_ns, store.serialize_cdr(message, kind))
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot write the bag: {error}") from error
