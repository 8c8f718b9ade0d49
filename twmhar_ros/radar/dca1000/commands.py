"""The card's command protocol."""

import struct

HEADER, FOOTER = 0xA55A, 0xEEAA
CONFIGURE_FPGA, START, STOP, CONNECT, CONFIGURE_PACKETS, READ_VERSION = (
    0x03,
    0x05,
    0x06,
    0x09,
    0x0B,
    0x0E,
)
STATUS = 0x0A  # comes unasked
# By their bit in its status. The others are about a memory card, which streaming does not use.
FAULTS = {
    0: "no LVDS data comes from the radar",
    1: "the radar's data has no header",
    2: "its EEPROM failed",
    6: "its mode could not be set",
    7: "its DDR memory is full",
    8: "it has ended the recording",
    9: "its LVDS buffer is full",
}
OVERFLOWS = 1 << 7 | 1 << 9
PACKET_BYTES = 1472
PACKET_GAP_TICKS = 3125  # 25 microseconds, in ticks of 8 ns


def command(code: int, payload: bytes = b"") -> bytes:
    return struct.pack("<HHH", HEADER, code, len(payload)) + payload + struct.pack("<H", FOOTER)


def parse_reply(packet: bytes) -> tuple[int, int] | None:
    """The code and the status, or None if this is no reply."""
    if len(packet) != 8:
        return None
    header, code, status, footer = struct.unpack("<HHHH", packet)
    return (code, status) if (header, footer) == (HEADER, FOOTER) else None


def faults(status: int) -> str:
    return ", and ".join(fault for bit, fault in FAULTS.items() if status >> bit & 1)


def start_sequence(four_lanes: bool) -> list[tuple[int, bytes]]:
    # Raw mode, the lanes, LVDS capture, streaming over Ethernet, 16 bits, and a 30 s timer.
    fpga = bytes([1, 1 if four_lanes else 2, 1, 2, 3, 30])
    packets = struct.pack("<HHH", PACKET_BYTES, PACKET_GAP_TICKS, 0)
    return [
        (CONNECT, b""),
        (READ_VERSION, b""),
        (CONFIGURE_PACKETS, packets),
        (CONFIGURE_FPGA, fpga),
        (CONNECT, b""),
        (START, b""),
    ]
