"""A search's list as JSON and CSV, and its page as one HTML file."""

import csv
import io
import json
import math
import re
from collections.abc import Callable
from typing import Any

from twmhar_ros.display.search_documents import list_document
from twmhar_ros.display.search_page import page
from twmhar_ros.search.building import Snapshot

CSV_COLUMNS = (
    "id", "state", "x_m", "y_m", "z_m", "deviation_m", "activity", "roaming", "breathing_rate_bpm",
    "breathing_trend_bpm_per_min", "first_seen_s", "last_seen_s", "seen_by", "missed_by",
    "simulated", "remarks", "note",
)  # fmt: skip


def as_json(snapshot: Snapshot) -> bytes:
    return json.dumps(list_document(snapshot), indent=1, allow_nan=False).encode() + b"\n"


def as_csv(snapshot: Snapshot) -> bytes:
    """A row for each entry, most urgent first, and then one for each possible person."""
    document, text = list_document(snapshot), io.StringIO()
    writer = csv.DictWriter(text, CSV_COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for entry in (*document["people"], *document["doubtful"], *document["false"]):
        (xx, _), (_, yy) = entry["position_covariance"]
        row: dict[str, Any] = entry | dict(zip(CSV_COLUMNS[2:5], entry["position"], strict=True))
        row |= {name: " ".join(map(str, entry[name])) for name in ("seen_by", "missed_by")}
        row |= {
            "deviation_m": round(math.sqrt(xx + yy), 2),
            "simulated": snapshot.simulated,
            "activity": _inert(entry["activity"]),
            "remarks": "; ".join(entry["remarks"]),
            "note": _inert(entry["note"]),
        }
        writer.writerow(row)
    for possible in document["possible_people"]:
        x_m, y_m = possible["position"]
        writer.writerow(
            {"state": "possible", "x_m": x_m, "y_m": y_m, "simulated": snapshot.simulated}
        )
    # Excel reads a file as UTF-8 only if it has the byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula, also after a semicolon or a line's
    end where it splits cells there."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", text)


def as_html(snapshot: Snapshot) -> bytes:
    return page(snapshot).encode()


EXPORTS: dict[str, Callable[[Snapshot], bytes]] = {
    "people.json": as_json,
    "people.csv": as_csv,
    "report.html": as_html,
}
