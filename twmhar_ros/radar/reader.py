"""Reads a live source on its own thread, so that reading never waits on whoever uses the frames."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from twmhar_ros.radar.frames import Frame
from twmhar_ros.radar.sources import Source

MAX_WAITING_FRAMES = 20
RETRY_S = 1.0
CLOSE_TIMEOUT_S = 3.0


class LiveReader:
    """A source that fails or ends is started again. The oldest frames give way to the newest."""

    def __init__(
        self, source: Source, stamp: Callable[[], Any], notify: Callable[[], None]
    ) -> None:
        self._source, self._stamp, self._notify = source, stamp, notify
        self._arrivals: deque[tuple[Frame, Any] | Exception] = deque(maxlen=MAX_WAITING_FRAMES)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_reading, daemon=True)
        self._thread.start()

    def take(self) -> Iterator[tuple[Frame, Any] | Exception]:
        """Frames with their stamps, and the source's failures."""
        for _ in range(len(self._arrivals)):
            yield self._arrivals.popleft()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(CLOSE_TIMEOUT_S)

    def _keep_reading(self) -> None:
        while not self._closing.is_set():
            try:
                for frame in self._source:
                    if self._closing.is_set():
                        break
                    if frame is not None:
                        self._hand_over((frame, self._stamp()))
            except Exception as error:  # a plug-in may raise anything
                self._hand_over(error)
            self._closing.wait(RETRY_S)

    def _hand_over(self, arrival: tuple[Frame, Any] | Exception) -> None:
        self._arrivals.append(arrival)
        self._notify()
