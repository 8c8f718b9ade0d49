"""Rows and numbers from delimited text, as capture software and spreadsheets save it."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from twmhar_ros.errors import InputError

DELIMITERS = "\t;,|"
MAX_HEADER_LINES = 40
MAX_LINE_CHARACTERS = 1 << 20
BLANKS = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table:
    """The delimiter is the one under which some early row is the header."""

    def __init__(
        self,
        path: Path,
        is_header: Callable[[list[str]], bool],
        expected: str,
        delimiters: str = DELIMITERS,
        errors: str = "strict",
    ) -> None:
        """`errors` is as in `open`."""
        self.path, self._errors = path, errors
        for self.delimiter in delimiters:
            self.preamble: list[list[str]] = []
            for line, cells in self._rows(strict=False):
                if is_header(cells):
                    self.header, self._header_line = cells, line
                    return
                if line > MAX_HEADER_LINES:
                    break
                self.preamble.append(cells)
        raise InputError(f"{path}: found no header row with {expected}")

    def __iter__(self) -> Iterator[Row]:
        """The rows below the header, less empty ones and repeats of the header."""
        return (
            row for row in self._rows() if row.line > self._header_line and row.cells != self.header
        )

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")

    def _rows(self, strict: bool = True) -> Iterator[Row]:
        try:
            with open(self.path, encoding="utf-8-sig", errors=self._errors, newline="") as file:
                lines = iter(lambda: self._whole(file.readline(MAX_LINE_CHARACTERS)), "")
                reader = csv.reader(
                    lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict
                )
                for cells in reader:
                    if any(cells := [cell.strip() for cell in cells]):
                        yield Row(reader.line_num, cells)
        except UnicodeError as error:
            raise InputError(
                f"{self.path}: is not UTF-8 text; save it as that ({error})"
            ) from error
        except (OSError, csv.Error) as error:
            raise InputError(f"{self.path}: {error}") from error

    def _whole(self, line: str) -> str:
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"{self.path}: a line is past the limit of {len(line)} characters")
        return line


class Numbers:
    """Reads one file's numbers, with a decimal point or a decimal comma but never both."""

    def __init__(self) -> None:
        self._marks: set[str] = set()
        self._doubtful: str | None = None

    def __call__(self, text: str) -> float:
        """An empty cell is NaN. Raises ValueError."""
        try:
            value = float(text)
        except ValueError:
            return self._read_formatted(unicodedata.normalize("NFKC", text).replace("\u2212", "-"))
        if "." in text:
            self._marks.add(".")
        return value

    def _read_formatted(self, text: str) -> float:
        if text.lower() in BLANKS:
            return math.nan
        if grouped := re.fullmatch(r"[-+]?\d{1,3}([,. '])\d{3}(\1\d{3})*(?!\1)[.,]\d+", text):
            text = text.replace(grouped[1], "")
        if not re.fullmatch(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?", text):
            raise ValueError(f"{text[:40]!r} is not a number")
        if "," not in text:
            return self(text)
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            self._doubtful = text
        else:
            self._marks.add(",")
        return float(text.replace(",", "."))

    def check(self, path: Path) -> None:
        """Call once all are read."""
        if len(self._marks) > 1:
            raise InputError(f"{path}: has both decimal points and decimal commas; use one kind")
        if self._doubtful and "," not in self._marks:
            raise InputError(
                f"{path}: the comma in {self._doubtful} may mark decimals or thousands; "
                "write it with a decimal point and no thousands mark"
            )
