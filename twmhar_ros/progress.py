"""What long work prints as it goes."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
LOG_EVERY_S = 30.0


def print_table(rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, each row as it comes. The first is the heading."""
    for index, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if not index:
            print("|---" * len(row) + "|")


def with_progress(
    items: Iterable[Item],
    title: str,
    total: int,
    done: int = 0,
    note: Callable[[Item], str] | None = None,
) -> Iterator[Item]:
    """A bar on a terminal; in a log, a line now and then."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console, logged_s = Console(stderr=True), time.monotonic()
    with Progress(
        console=console, transient=True, disable=not console.is_terminal, refresh_per_second=2
    ) as bar:
        task = bar.add_task(escape(title), total=total, completed=done)
        for count, item in enumerate(items, start=done + 1):
            text = f"{title}, {note(item)}" if note else title
            bar.update(task, completed=count, description=escape(text))
            if not console.is_terminal and time.monotonic() - logged_s > LOG_EVERY_S:
                console.out(f"{count}/{total} {text}", highlight=False)
                logged_s = time.monotonic()
            yield item
