"""Cuts NatNet packets down to what the `natnet` library knows, which it would misread whole.

From version 4.1 on, each part of a packet states its own length, so any can be stepped over.
"""

import struct

DESCRIPTION, FRAME = 5, 7
SKELETON_DESCRIPTION = 2
SIZED_PARTS_FROM = (4, 1)
KNOWN_SECTIONS = 8
# A frame ends in its times (40 bytes), a precise stamp (8), flags (2) and an end mark (4).
TIMES_BYTES, STAMP_BYTES, SUFFIX_BYTES = 40, 8, 54


def known_parts(packet: bytes, version: tuple[int, int]) -> bytes:
    kind = int.from_bytes(packet[:2], "little")
    if version < SIZED_PARTS_FROM or kind not in (DESCRIPTION, FRAME):
        return packet
    body = _frame(packet[4:]) if kind == FRAME else _skeleton_descriptions(packet[4:])
    return struct.pack("<HH", kind, len(body)) + body


def _end_of_part(body: bytes, start: int) -> int:
    return start + 8 + struct.unpack_from("<I", body, start + 4)[0]


def _frame(body: bytes) -> bytes:
    known_end = 4
    for _ in range(KNOWN_SECTIONS):
        known_end = _end_of_part(body, known_end)
    # Version 4.5 puts sections for inertial sensors and pins here.
    suffix_start = known_end
    while len(body) - suffix_start > SUFFIX_BYTES:
        suffix_start = _end_of_part(body, suffix_start)
    suffix = body[suffix_start:]
    if len(suffix) == SUFFIX_BYTES:
        suffix = suffix[:TIMES_BYTES] + suffix[TIMES_BYTES + STAMP_BYTES :]
    return body[:known_end] + suffix


def _skeleton_descriptions(body: bytes) -> bytes:
    kept, start = [], 4
    for _ in range(struct.unpack_from("<I", body)[0]):
        end = _end_of_part(body, start)
        if struct.unpack_from("<I", body, start)[0] == SKELETON_DESCRIPTION:
            kept.append(body[start:end])
        start = end
    return struct.pack("<I", len(kept)) + b"".join(kept)
