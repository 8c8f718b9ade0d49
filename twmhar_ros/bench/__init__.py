"""What `twmhar bench` measures."""

from collections.abc import Iterator

# A table's heading, then its rows.
Rows = Iterator[tuple[str, ...]]
