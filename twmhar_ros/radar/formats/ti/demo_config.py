"""The `.cfg` file of commands that TI's demo firmware takes."""

import re
from pathlib import Path

from twmhar_ros.radar.formats.ti.settings import ChipSettings, Chirp, Framing, Profile

# The tracking demos state their antennas, and these first receivers tell the boards apart.
GEOMETRIES: dict[tuple[int, ...], str] = {
    (0, -1, -2, -3): "isk",
    (0, 0, -1, -1): "ods",
    (-1, -1, 0, 0): "aop",
}
ADVANCED_FRAMES = 3
ADC_DATA_ONLY = 1


def read_cfg(path: Path, text: str) -> ChipSettings:
    settings = ChipSettings(path.name, by_studio=False)
    settings.platform = " ".join(re.findall(r"Platform\s*:\s*(\S+)", text))
    for line in text.splitlines():
        command, *words = line.partition("%")[0].split() or [""]
        try:
            values = [float(word) for word in words]
        except ValueError:
            continue
        _apply(settings, command, values)
    return settings


def _apply(settings: ChipSettings, command: str, values: list[float]) -> None:
    match command, values:
        case "channelCfg", [rx_mask, *_]:
            settings.rx_mask = int(rx_mask)
        case "adcCfg", [bits, form]:
            settings.set_converter(bits, form)
        case "adcbufCfg", [*_, q_first, apart, _]:
            settings.q_first, settings.four_lanes = bool(q_first), not apart
        case "profileCfg", [number, start, _, adc_start, _, _, _, slope, _, samples, rate, *_]:
            settings.profiles[int(number)] = Profile(start, adc_start, slope, samples, rate)
        case "chirpCfg", [first, last, profile, start, slope, _, adc_start, tx_mask]:
            is_varied = any((start, slope, adc_start))
            settings.set_chirps(first, last, Chirp(int(profile), int(tx_mask), is_varied))
        # Later chips repeat the number of samples before the period.
        case "frameCfg", [first, last, loops, frames, *_, period_ms, _, _]:
            settings.framing = Framing(first, last, loops, frames, period_ms)
        case "antGeometry0", [*steps]:
            settings.platform += " " + GEOMETRIES.get(tuple(map(int, steps[:4])), "")
        case "dfeDataOutputMode", [mode] if mode == ADVANCED_FRAMES:
            raise settings.refusal("uses subframes")
        case "bpmCfg", [_, enabled, *_] if enabled:
            raise settings.refusal("codes its transmitters by phase")
        case "lvdsStreamCfg", [_, _, content, _] if content > ADC_DATA_ONLY:
            raise settings.refusal("mixes other data in with the samples")
        case "chirpComnCfg", _:
            raise settings.refusal("is for a low-power chip, whose commands are not read")
