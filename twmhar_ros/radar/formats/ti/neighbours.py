"""Finds a capture's settings among the files beside it."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000.orders import Order, order_of
from twmhar_ros.radar.formats.ti import demo_config, studio
from twmhar_ros.radar.formats.ti.settings import ChipSettings

MAX_SETTINGS_BYTES = 1 << 22
# By suffix: a word that such a file holds, and its reader. The surest of what was run come first.
KINDS: dict[str, tuple[str, Callable[[Path, str], ChipSettings]]] = {
    ".txt": ("API:ProfileConfig", studio.read_log),
    ".json": ("mmWaveDevices", studio.read_json),
    ".cfg": ("channelCfg", demo_config.read_cfg),
    ".lua": ("ar1.ProfileConfig", studio.read_lua),
}
FOUR_LANE_MODE = 1


def read_settings(path: Path) -> ChipSettings:
    text = _text(path)
    for word, read in KINDS.values():
        if word in text:
            try:
                return read(path, text)
            except json.JSONDecodeError as error:
                raise InputError(f"{path.name} is not whole JSON: {error}") from error
            except KeyError as error:
                raise InputError(f"{path.name} lacks {error}") from error
    raise InputError(f"{path.name} is no .cfg, and no JSON, log or Lua script of mmWave Studio")


def settings_beside(capture: Path) -> Path | None:
    """Those named after the capture, or else the only ones in its folder."""
    found = [
        file
        for suffix, (word, _) in KINDS.items()
        for file in sorted(capture.parent.iterdir())
        if file.suffix.lower() == suffix and word in _text(file)
    ]
    for file in found:
        if _take_name(file) == _take_name(capture):
            return file
    # A log is written for one capture, and says nothing of another.
    found = [file for file in found if not file.name.endswith("_LogFile.txt")]
    if len(found) > 1:
        names = ", ".join(file.name for file in found)
        raise InputError(f"choose its settings with --settings: {names}")
    return found[0] if found else None


def recorded_order(capture: Path, settings: ChipSettings) -> tuple[Order, bool]:
    """The order that the recorder's settings give, and whether they were found or only likely."""
    recorders = set()
    for file in capture.parent.glob("*.json"):
        if '"dataFormatConfig"' in (text := _text(file)):
            card = json.loads(text)["DCA1000Config"]
            reorders = bool(card["dataFormatConfig"].get("reorderEnable", True))
            recorders.add((card["lvdsMode"] == FOUR_LANE_MODE, reorders))
    known = len(recorders) == 1
    # The command-line recorder reorders unless told not to, and Studio never does.
    usual = settings.four_lanes, not settings.by_studio
    four_lanes, reordered = recorders.pop() if known else usual
    order = order_of(four_lanes=four_lanes, reordered=reordered, q_first=settings.q_first)
    return order, known or settings.by_studio


def _take_name(file: Path) -> str:
    name = file.name.removesuffix(file.suffix).removesuffix(".mmwave").removesuffix("_LogFile")
    return re.sub(r"(_Raw|_hdr_0ADC)(_\d+)?$", "", name).lower()


def _text(file: Path) -> str:
    if file.is_dir():
        return ""
    with open(file, encoding="utf-8-sig", errors="replace") as opened:
        return opened.read(MAX_SETTINGS_BYTES)
