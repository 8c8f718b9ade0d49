"""Shows the simulated search in the terminal and on the page."""

import threading
import time
from types import TracebackType
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from twmhar_ros.display.search_server import PageServer
from twmhar_ros.display.search_terminal import one_line, screen
from twmhar_ros.occupants.results import Result
from twmhar_ros.search.demo import SimulatedSearch


class DemoView:
    """Redraws in place on a terminal, and prints a line each second into a pipe or file."""

    def __init__(self, port: int = 0) -> None:
        self.demo = SimulatedSearch(time.time())
        self._results = self.demo.results()
        self._lock = threading.Lock()
        self.page = PageServer(self.demo.snapshot, self._mark, port=port)
        self._console = Console(highlight=False)
        self._live = Live(console=self._console, auto_refresh=False)
        self._shown = self.demo.snapshot

    def __enter__(self) -> Self:
        self._console.out(f"A simulated robot searches a flat. The page is at {self.page.address}")
        self._live.start()
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._live.stop()
        self.page.close()

    def _mark(self, id: int, verdict: str | None, note: str | None) -> None:
        with self._lock:
            self.demo.search.mark(id, verdict, note)
            self.demo.snapshot = self.demo.search.snapshot(self.demo.time_s)
            self.page.show(self.demo.snapshot)

    def step(self) -> Result:
        """Simulates one frame."""
        with self._lock:
            result, snapshot = next(self._results), self.demo.snapshot
            if snapshot is self._shown:
                return result
            self.page.show(snapshot)
        self._shown = snapshot
        if self._console.is_terminal:
            footer = "The search is finished. " * self.demo.finished + f"Page: {self.page.address}"
            self._live.update(
                Group(screen(snapshot, *self._console.size), Text(footer)), refresh=True
            )
        else:
            self._console.out(one_line(snapshot))
        return result
