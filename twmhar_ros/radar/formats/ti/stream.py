"""A capture's sample bytes as one stream, however the recorder split and wrapped them."""

import array
import bisect
import itertools
import re
import struct
from pathlib import Path
from typing import Protocol

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000.packets import HEADER_BYTES

PART_NAME = re.compile(r"(.*?)(_Raw|_hdr_0ADC)?_(\d+)(\.bin)", re.IGNORECASE)
# Studio's later steps split at a gigabyte and drop `_Raw`. Smaller numbered files are takes.
FULL_PART_BYTES = 10**9
# Older recorders keep each packet's header, with its length added after the sequence number.
LONG_HEADER_BYTES = 14
MAX_PAYLOAD_BYTES = 1462
BLOCK_BYTES = 1 << 16
CHIRP_HEADER_WORDS = [0x0ADC, 0x0ADC, 0x0CDA, 0x0CDA]
MAX_CHIRP_HEADER_BYTES = 256


class Stream(Protocol):
    size: int

    def read(self, start: int, count: int) -> bytes: ...


def open_stream(path: Path, chirp_bytes: int, notes: list[str]) -> Stream:
    parts = _parts(path)
    if len(parts) > 1:
        notes.append(f"joined {len(parts)} parts, {parts[0].name} to {parts[-1].name}")
    stream: Stream = Parts(parts)
    if form := _packet_form(stream):
        stream = Packets(stream, *form)
        if stream.lost_bytes:
            notes.append(f"{stream.lost_bytes} bytes were lost on their way, and are zeros here")
    if stream.size > 8 and sorted(struct.unpack("<4H", stream.read(0, 8))) == CHIRP_HEADER_WORDS:
        stream = Chirps(stream, chirp_bytes)
    return stream


def _parts(path: Path) -> list[Path]:
    if not (own := PART_NAME.fullmatch(path.name)):
        return [path]
    matches = ((PART_NAME.fullmatch(file.name), file) for file in path.parent.iterdir())
    parts = {int(m[3]): file for m, file in matches if m and m.group(1, 2) == own.group(1, 2)}
    if not own[2] and not (0 in parts and parts[0].stat().st_size >= FULL_PART_BYTES):
        return [path]
    for number in range(len(parts)):
        if number not in parts:
            raise InputError(f"its part {own[1]}{own[2] or ''}_{number}{own[4]} is missing")
    return [parts[number] for number in range(len(parts))]


class Parts:
    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths
        self._starts = [0, *itertools.accumulate(path.stat().st_size for path in paths)]
        self.size = self._starts[-1]

    def read(self, start: int, count: int) -> bytes:
        pieces: list[bytes] = []
        first = bisect.bisect_right(self._starts, start) - 1
        for path, part_start in zip(self._paths[first:], self._starts[first:], strict=False):
            if part_start < start + count:
                with open(path, "rb") as file:
                    file.seek(max(start - part_start, 0))
                    pieces.append(file.read(count - sum(map(len, pieces))))
        return b"".join(pieces)


def _packet_form(stream: Stream) -> tuple[int, int] | None:
    """The lengths of a header and of a full payload, if the first two packets agree on them."""
    head = stream.read(0, 2 * (LONG_HEADER_BYTES + MAX_PAYLOAD_BYTES))
    for header, payload in itertools.product(
        (LONG_HEADER_BYTES, HEADER_BYTES), range(48, MAX_PAYLOAD_BYTES + 1, 2)
    ):
        both = head[:header], head[header + payload :][:header]
        numbers = [int.from_bytes(each[:4], "little") for each in both]
        places = [int.from_bytes(each[-6:], "little") for each in both]
        apart = numbers[1] - numbers[0]
        if (
            len(both[1]) == header
            and 0 < abs(apart) < 1000
            and places[1] - places[0] == apart * payload
        ):
            return header, payload
    return None


class Packets:
    """Places each payload by its byte count, with zeros for what never came."""

    def __init__(self, stream: Stream, header: int, full_payload: int) -> None:
        offsets, places, lengths = array.array("q"), array.array("q"), array.array("h")
        offset = 0
        while offset + header < stream.size:
            block, at = stream.read(offset, BLOCK_BYTES), 0
            while at + header < len(block):
                stated = int.from_bytes(block[at + 4 : at + 8], "little")
                length = stated if header == LONG_HEADER_BYTES else full_payload
                if not 0 < length <= MAX_PAYLOAD_BYTES:
                    raise InputError(f"the packet header at byte {offset + at} is damaged")
                at += header
                offsets.append(offset + at)
                places.append(int.from_bytes(block[at - 6 : at], "little"))
                lengths.append(min(length, stream.size - offset - at))
                at += length
            offset += at
        self._stream = stream
        self._places, self._offsets, self._lengths = map(np.asarray, (places, offsets, lengths))
        order = self._places.argsort(kind="stable")
        for column in (self._places, self._offsets, self._lengths):
            column[:] = column[order]
        self.size = int(self._places[-1] + self._lengths[-1])
        if self.size - self._places[0] > 2 * stream.size:
            raise InputError("its packets' byte counts are damaged, or most packets were lost")
        self.lost_bytes = max(0, self.size - int(self._lengths.sum()))

    def read(self, start: int, count: int) -> bytes:
        joined = bytearray(max(0, min(count, self.size - start)))
        near = slice(*np.searchsorted(self._places, [start - MAX_PAYLOAD_BYTES, start + count]))
        columns = (each[near].tolist() for each in (self._places, self._offsets, self._lengths))
        block, block_start = b"", 0
        for place, offset, length in zip(*columns, strict=True):
            if not block_start <= offset <= block_start + len(block) - length:
                block, block_start = self._stream.read(offset, BLOCK_BYTES), offset
            low, high = max(place, start), min(place + length, start + len(joined))
            if low < high:
                first = offset - block_start + low - place
                joined[low - start : high - start] = block[first : first + high - low]
        return bytes(joined)


class Chirps:
    """Takes away the header that the demo firmware can put before each chirp."""

    def __init__(self, stream: Stream, chirp_bytes: int) -> None:
        head = stream.read(0, chirp_bytes + MAX_CHIRP_HEADER_BYTES + 8)
        self._stream, self._chirp_bytes = stream, chirp_bytes
        self._stride = head.find(head[:8], 8)
        if self._stride <= chirp_bytes:
            raise InputError(
                f"its chirp headers do not fit the settings' {chirp_bytes} bytes a chirp"
            )
        self.size = stream.size // self._stride * chirp_bytes

    def read(self, start: int, count: int) -> bytes:
        first, skipped = divmod(start, self._chirp_bytes)
        chirps = -(-(skipped + min(count, self.size - start)) // self._chirp_bytes)
        rows = self._stream.read(first * self._stride, chirps * self._stride)
        table = np.frombuffer(rows, np.uint8).reshape(-1, self._stride)
        return table[:, -self._chirp_bytes :].tobytes()[skipped : skipped + count]
