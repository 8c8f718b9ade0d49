"""What a TI radar was set to do, whichever file said so, and the radar that this describes."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.formats.capture import Hints, described
from twmhar_ros.radar.formats.ti.boards import BOARDS, named_board

BAND_BORDER_GHZ = 70
REAL_FORMATS = (0, 3)
MAX_CHIRPS = 512


class Profile(NamedTuple):
    start_ghz: float
    adc_start_us: float
    slope_mhz_us: float
    samples: float
    rate_ksps: float


class Chirp(NamedTuple):
    profile: int
    tx_mask: int
    is_varied: bool  # it departs from its profile's frequencies


class Framing(NamedTuple):
    first_chirp: float
    last_chirp: float
    loops: float
    frames: float  # 0 is without end
    period_ms: float


@dataclass
class ChipSettings:
    name: str
    by_studio: bool
    platform: str = ""
    profiles: dict[int, Profile] = field(default_factory=dict)
    chirps: dict[int, Chirp] = field(default_factory=dict)
    framing: Framing | None = None
    rx_mask: int = 0
    bits: int = 16
    is_real: bool = False
    q_first: bool = False
    four_lanes: bool = False

    def set_converter(self, bits_code: float, format_code: float) -> None:
        self.bits, self.is_real = 12 + 2 * int(bits_code), format_code in REAL_FORMATS

    def set_chirps(self, first: float, last: float, chirp: Chirp) -> None:
        self.chirps |= dict.fromkeys(range(int(first), min(int(last) + 1, MAX_CHIRPS)), chirp)

    def refusal(self, what: str) -> InputError:
        return InputError(
            f"{self.name} {what}; describe the frames with --radar, --order and --loops"
        )

    def frame(self) -> tuple[Framing, Profile, list[int], int]:
        """Also gives one loop's masks of transmitters, and the number of loops."""
        if not self.framing or not self.rx_mask:
            raise self.refusal("sets up no frame or no receiver")
        used = range(int(self.framing.first_chirp), int(self.framing.last_chirp) + 1)
        if not used or not all(index in self.chirps for index in used):
            raise self.refusal("does not define every chirp of its frame")
        chirps = [self.chirps[index] for index in used]
        profiles = {self.profiles.get(chirp.profile) for chirp in chirps}
        profile = profiles.pop()
        if profile is None or profiles or any(chirp.is_varied for chirp in chirps):
            raise self.refusal("does not give one profile that all its chirps sweep")
        masks = [chirp.tx_mask for chirp in chirps]
        turn = masks[: len(set(masks))]
        repeats = len(masks) // len(turn)
        if turn * repeats != masks or not all(turn):
            raise self.refusal("does not give its transmitters even turns")
        return self.framing, profile, turn, int(self.framing.loops) * repeats

    def radar(self, hints: Hints, notes: list[str]) -> Radar:
        framing, profile, masks, _ = self.frame()
        name = hints.board or self._board_name(profile, masks, notes)
        board = BOARDS[name]
        if max(masks) >> len(board.tx) or self.rx_mask >> len(board.rx):
            raise self.refusal(f"uses antennas that the {name} does not have")
        if (profile.start_ghz < BAND_BORDER_GHZ) != ("6843" in name):
            raise InputError(f"{self.name} starts at {profile.start_ghz:g} GHz, unlike the {name}")
        receivers = _bits(self.rx_mask)
        # Transmitters that send together act as one, midway between them.
        tx = np.array([np.take(board.tx, _bits(mask), axis=0).mean(axis=0) for mask in masks])
        rx = np.take(board.rx, receivers, axis=0)
        slope_hz_s = profile.slope_mhz_us * 1e12
        sweep = {
            "start_frequency_hz": round(
                profile.start_ghz * 1e9 + slope_hz_s * profile.adc_start_us * 1e-6
            ),
            "bandwidth_hz": round(slope_hz_s * profile.samples / (profile.rate_ksps * 1e3)),
            "samples": profile.samples,
            "sample_type": "real" if self.is_real else "complex",
        }
        phase_deg = [[180 * (number in board.inverted_rx) for number in receivers]] * len(masks)
        return described(
            sweep,
            hints.frame_rate_hz or round(1000 / framing.period_ms, 4),
            (tx * board.step_m).tolist(),
            (rx * board.step_m).tolist(),
            corrections={"phase_deg": phase_deg} if board.inverted_rx else {},
        )

    def _board_name(self, profile: Profile, masks: list[int], notes: list[str]) -> str:
        is_60_ghz = profile.start_ghz < BAND_BORDER_GHZ
        if name := named_board(f"{self.platform} {self.name}", is_60_ghz):
            return name
        # With three transmitters, the first and the last are the pair that is used for bearing.
        name = "xwr1642boost" if sorted(masks) == [1, 2] else "xwr1843boost"
        name = "iwr6843isk" if is_60_ghz else name
        notes.append(
            f"{self.name} names no board, so the antennas are taken to be the {name}'s; on another "
            f"the angles would be wrong, so state --board: {', '.join(BOARDS)}"
        )
        return name


def _bits(mask: int) -> list[int]:
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]
