"""Puts data packets together into frames, by byte count."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

HEADER_BYTES = 10
MAX_PAYLOAD_BYTES = 1456
# How far a packet may be overtaken before its frame is given up.
REORDER_BYTES = 32 * MAX_PAYLOAD_BYTES
# This many packets in a row from far behind mean that the card counts from zero again.
RESTART_PACKETS = 3
STALE_BYTES = 128 * MAX_PAYLOAD_BYTES


@dataclass
class _Partial:
    payload: bytearray
    arrived: np.ndarray
    missing: int


class FrameAssembler:
    """Yields whole frames only, in order, numbered so that each lost one leaves a gap."""

    def __init__(self, frame_bytes: int) -> None:
        self._frame_bytes = frame_bytes
        self._partials: dict[int, _Partial] = {}
        self._behind: list[tuple[int, bytes]] = []
        self._next_frame = self._end_byte = self._numbering = 0

    def pause(self) -> None:
        """After silence the card may have restarted, so its next bytes must not join these."""
        self._partials.clear()

    def push(self, packet: bytes) -> Iterator[tuple[int, bytearray]]:
        if not HEADER_BYTES < len(packet) <= HEADER_BYTES + MAX_PAYLOAD_BYTES:
            return
        start, payload = int.from_bytes(packet[4:HEADER_BYTES], "little"), packet[HEADER_BYTES:]
        if start >= self._end_byte - STALE_BYTES:
            self._behind = []
            yield from self._place(start, payload)
            return
        self._behind.append((start, payload))
        if len({start for start, _ in self._behind}) >= RESTART_PACKETS:
            # The frame that the restart cut short counts as lost.
            self._numbering += self._next_frame + 1
            self._partials, self._next_frame, self._end_byte = {}, 0, 0
            for start, payload in self._behind:
                yield from self._place(start, payload)
            self._behind = []
        del self._behind[: -2 * RESTART_PACKETS]

    def _place(self, start: int, payload: bytes) -> Iterator[tuple[int, bytearray]]:
        size, end = self._frame_bytes, start + len(payload)
        self._end_byte = max(self._end_byte, end)
        for index in range(max(start // size, self._next_frame), (end - 1) // size + 1):
            if index not in self._partials:
                self._partials[index] = _Partial(bytearray(size), np.zeros(size, bool), size)
            partial, first, last = (
                self._partials[index],
                max(start, index * size),
                min(end, (index + 1) * size),
            )
            span = slice(first - index * size, last - index * size)
            partial.payload[span] = payload[first - start : last - start]
            partial.missing -= last - first - int(np.count_nonzero(partial.arrived[span]))
            partial.arrived[span] = True
        overdue = (self._end_byte - REORDER_BYTES) // size
        for index in sorted(self._partials):
            whole = not self._partials[index].missing
            if index >= overdue and not (whole and index <= max(self._next_frame, overdue)):
                break
            partial, self._next_frame = self._partials.pop(index), index + 1
            if whole:
                yield self._numbering + index, partial.payload
        self._next_frame = max(self._next_frame, overdue)
