"""A NatNet server on loopback. Packets are written from the protocol's layout."""

import contextlib
import socket
import struct
import threading
import time

from mocap_files import MOTIVE_BONES

CONNECT, SERVER_INFO, REQUEST_DESCRIPTION, DESCRIPTION, FRAME = 0, 1, 4, 5, 7
SKELETON_ID, RATE_HZ, CLOCK_START_S = 3, 100, 7000


def _packet(kind, payload):
    return struct.pack("<HH", kind, len(payload)) + payload


def _description(version):
    quaternion = struct.pack("<4f", 0, 0, 0, 1) * (version >= (4, 2))
    bones = b"".join(
        f"Ann_{name}\0".encode()
        + struct.pack("<ii3f", number + 1, number, 0, 0, 0)
        + quaternion
        + bytes(4)
        for number, name in enumerate(MOTIVE_BONES)
    )
    skeleton = b"Ann\0" + struct.pack("<ii", SKELETON_ID, len(MOTIVE_BONES)) + bones
    parts = [_part(7, b"an inertial sensor\0", version)] * (version >= (4, 5))
    parts.append(_part(2, skeleton, version))
    return _packet(DESCRIPTION, struct.pack("<i", len(parts)) + b"".join(parts))


def _part(number, content, version):
    return (
        struct.pack("<i", number) + struct.pack("<i", len(content)) * (version >= (4, 1)) + content
    )


def _frame(number, time_s, joints_m, tracked, version):
    bones = b"".join(
        struct.pack("<i8fh", SKELETON_ID << 16 | bone + 1, *joints_m[joint], 0, 0, 0, 1, 0, tracked)
        for bone, joint in enumerate(MOTIVE_BONES.values())
    )
    # No marker sets, loose markers or rigid bodies; one skeleton; no labelled markers or devices.
    none, is_new = _part(0, b"", version), version >= (4, 1)
    skeleton = _part(1, struct.pack("<2i", SKELETON_ID, len(MOTIVE_BONES)) + bones, version)
    sections = none * 3 + skeleton + none * (3 + is_new)
    sections += (_part(1, bytes(36), version) + none) * (version >= (4, 5))
    suffix = struct.pack("<2Id3Q", 0, 0, time_s, 0, 0, 0) + b"\xff" * 8 * is_new + bytes(6)
    return _packet(FRAME, struct.pack("<i", number) + sections + suffix)


class StandInMotive(threading.Thread):
    """`pose_at` takes the wall clock's time."""

    def __init__(self, pose_at, version=(3, 1)):
        super().__init__(daemon=True)
        self._version = version
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.port, self._pose_at = self._socket.getsockname()[1], pose_at
        self.tracked, self._stopping, self._client = True, threading.Event(), None
        self.offset_s = time.time() - CLOCK_START_S

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self.join()
        self._socket.close()

    def send(self, data):
        self._socket.sendto(data, self._client)

    def run(self):
        number = 0
        while not self._stopping.wait(1 / RATE_HZ):
            with contextlib.suppress(BlockingIOError):
                while True:
                    self._answer(*self._socket.recvfrom(1024))
            if self._client:
                number, now_s = number + 1, time.time()
                self.send(
                    _frame(
                        number,
                        now_s - self.offset_s,
                        self._pose_at(now_s),
                        self.tracked,
                        self._version,
                    )
                )

    def _answer(self, request, sender):
        if request[0] == CONNECT:
            self._client = sender
            self.send(
                _packet(
                    SERVER_INFO,
                    b"Motive".ljust(256, b"\0") + bytes([2, 3, 0, 0, *self._version, 0, 0]),
                )
            )
        elif request[0] == REQUEST_DESCRIPTION:
            self.send(_description(self._version))
