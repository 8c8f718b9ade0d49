"""Live skeletons from OptiTrack's Motive, over NatNet."""

import time
from collections import deque
from typing import Any

import numpy as np
from natnet import NatNetClient
from natnet.packet_buffer import PacketBuffer

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.mapping import Body, Mapping, find_bodies
from twmhar_ros.mocap.markers import without_zeros
from twmhar_ros.mocap.natnet_packets import known_parts
from twmhar_ros.mocap.take import in_metres
from twmhar_ros.skeleton import People, Skeleton

CONNECT_TIMEOUT_S = 0.5
SILENCE_S = 2.0
DESCRIPTION_RETRY_S = 0.5
BONE_ID_MASK = 0xFFFF


class _Client(NatNetClient):
    # The library has no public way to see a packet before it parses it.
    def _NatNetClient__process_message(self, buffer: PacketBuffer) -> None:
        if version := self.protocol_version:
            buffer = PacketBuffer(known_parts(bytes(buffer.data), (version.major, version.minor)))
        super()._NatNetClient__process_message(buffer)


class _Performer:
    def __init__(self, description: Any, mapping: Mapping) -> None:
        bones = description.rigid_body_descriptions
        self._columns = {bone.id_num & BONE_ID_MASK: index for index, bone in enumerate(bones)}
        self._body: Body = find_bodies([bone.name for bone in bones], mapping)[0]
        self._mapping, self._last, self._flags_work = mapping, np.zeros((0, 3)), False

    def skeleton(self, bones: tuple[Any, ...]) -> Skeleton:
        # Some versions of Motive never set a bone's flag, and repeat its last pose instead.
        self._flags_work |= any(bone.tracking_valid for bone in bones)
        positions = np.zeros((len(self._columns), 3))
        for bone in bones:
            if bone.tracking_valid or not self._flags_work:
                positions[self._columns[bone.id_num & BONE_ID_MASK]] = bone.pos
        frozen, self._last = np.array_equal(positions, self._last), positions
        joints = self._body.joints(without_zeros(positions * (not frozen)))
        if np.isfinite(joints).all():
            return Skeleton(in_metres(joints, self._mapping, "m"))
        return Skeleton(self._mapping.flipped(joints))


class MotiveClient:
    """Connects when polled, and again whenever the server goes quiet."""

    def __init__(
        self,
        server_address: str,
        local_address: str,
        mapping: Mapping,
        multicast_address: str = "",
        command_port: int = 1510,
        data_port: int = 1511,
    ) -> None:
        self._client = _Client(
            server_address,
            local_address,
            multicast_address,
            command_port,
            data_port,
            use_multicast=bool(multicast_address),
        )
        self._client.on_data_description_received_event.handlers.append(self._describe)
        self._client.on_data_frame_received_event.handlers.append(self._receive)
        self._mapping, self._server = mapping, f"{server_address}:{command_port}"
        self._performers: dict[int, _Performer] = {}
        self._captures: deque[tuple[int, float, People]] = deque(maxlen=1000)
        self._heard_s = self._asked_s = -np.inf
        self._last_number, self._last_time_s = 0, np.nan

    def poll(self) -> list[tuple[int, float, People]]:
        """Frame numbers, times on Motive's clock, and people. After an error, poll again."""
        try:
            if time.monotonic() - self._heard_s > SILENCE_S:
                self.close()
                self._performers = {}
                self._client.connect(CONNECT_TIMEOUT_S)
                self._heard_s = time.monotonic()
            self._client.update_sync()
        except InputError:
            raise
        except TimeoutError as error:
            raise InputError(f"Motive does not answer at {self._server}") from error
        except Exception as error:  # the library's parsers raise whatever a bad packet causes
            raise InputError(f"NatNet at {self._server}: {error!r}") from error
        return [self._captures.popleft() for _ in range(len(self._captures))]

    def close(self) -> None:
        self._client.shutdown()

    def _describe(self, descriptions: Any) -> None:
        self._performers = {
            each.id_num: _Performer(each, self._mapping) for each in descriptions.skeletons
        }

    def _receive(self, frame: Any) -> None:
        self._heard_s = time.monotonic()
        number, time_s = frame.prefix.frame_number, frame.suffix.timestamp
        stands_still = number != self._last_number and time_s == self._last_time_s
        self._last_number, self._last_time_s = number, time_s
        if stands_still:
            raise InputError(
                f"NatNet {self._client.protocol_version} at {self._server} gives each frame the "
                f"time {time_s:g}; set an earlier NatNet version in Motive"
            )
        known = all(each.id_num in self._performers for each in frame.skeletons)
        outdated = not known or frame.suffix.tracked_models_changed
        if outdated and self._heard_s - self._asked_s > DESCRIPTION_RETRY_S:
            self._asked_s = self._heard_s
            self._client.request_modeldef()
        # A frame with an undescribed skeleton would say that nobody is there.
        if known:
            people = {
                each.id_num: self._performers[each.id_num].skeleton(each.rigid_bodies)
                for each in frame.skeletons
            }
            self._captures.append((number, time_s, people))
