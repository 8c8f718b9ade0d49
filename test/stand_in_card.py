"""A stand-in for a DCA1000 on loopback, written from the protocol and not from our decoder."""

import socket
import struct
import threading
import time

import numpy as np

CARD, HOST = "127.0.0.2", "127.0.0.1"


def free_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def packets_of(stream):
    return [
        struct.pack("<I", number + 1) + start.to_bytes(6, "little") + stream[start : start + 1456]
        for number, start in enumerate(range(0, len(stream), 1456))
    ]


def two_lane_bytes(frames):
    flat = (frames * 20000 / np.abs(frames).max()).ravel()
    lanes = flat[0::2].real, flat[1::2].real, flat[0::2].imag, flat[1::2].imag
    return np.column_stack(lanes).round().astype("<i2").tobytes()


class StandInCard:
    """Answers commands, and sends each list of packets after one start command, then a status."""

    def __init__(self, *runs, packets_per_s=2000, statuses=()):
        self._statuses = list(statuses)
        self.data_port, self.command_port, self.commands = free_port(), free_port(), []
        self.options = {
            "address": CARD,
            "order": "iiqq",
            "data_port": str(self.data_port),
            "command_port": str(self.command_port),
        }
        self._runs, self._packets_per_s, self._open = list(runs), packets_per_s, True
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind((CARD, self.command_port))
        self._socket.settimeout(0.1)
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        time.sleep(0.2)
        self._open = False
        self._thread.join()
        self._socket.close()

    def _serve(self):
        while self._open:
            try:
                packet, host = self._socket.recvfrom(2048)
            except TimeoutError:
                continue
            assert (packet[:2], packet[-2:], len(packet)) == (
                b"\x5a\xa5",
                b"\xaa\xee",
                8 + packet[4],
            )
            self.commands.append(packet[2])
            self._socket.sendto(b"\x5a\xa5\x0a\x00\x01\x00\xaa\xee", host)
            self._socket.sendto(
                packet[:4] + (b"\x82\x03" if packet[2] == 0x0E else b"\0\0") + packet[-2:], host
            )
            if packet[2] == 0x05 and self._runs:
                self._send(self._runs.pop(0))
                if self._statuses:
                    time.sleep(0.05)
                    self._socket.sendto(
                        struct.pack("<4H", 0xA55A, 10, self._statuses.pop(0), 0xEEAA), host
                    )

    def _send(self, packets):
        start_s = time.monotonic()
        for number, packet in enumerate(packets):
            time.sleep(max(0, start_s + number / self._packets_per_s - time.monotonic()))
            if packet and self._open:
                self._socket.sendto(packet, (HOST, self.data_port))
