"""Work shared among processes, which end whenever and however the command does."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing import resource_tracker
from typing import TypeVar

# The standard library's pool waits for ever on a worker that was stopped in mid-message.
import loky

from twmhar_ros.process import STOPS
from twmhar_ros.progress import with_progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
ORPHAN_CHECK_S = 0.5


def in_parallel(
    work: Callable[[Item], Outcome], items: Sequence[Item], workers: int, title: str, done: int = 0
) -> list[Outcome]:
    """`title` and `done`, the count from an earlier run, are for the progress bar."""
    with in_background(work, items, min(workers, len(items))) as outcomes:
        return list(with_progress(outcomes, title, done + len(items), done))


@contextlib.contextmanager
def in_background(
    work: Callable[[Item], Outcome], items: Sequence[Item], workers: int
) -> Iterator[Iterator[Outcome]]:
    """The outcomes in order, while the work goes on. One worker does each when it is asked for."""
    if workers <= 1:
        yield map(work, items)
        return
    with contextlib.ExitStack() as clean_up:
        with _stops_deferred():
            # Started later, it would lift the mask below.
            resource_tracker.ensure_running()
            pool = loky.ProcessPoolExecutor(workers, initializer=_end_with, initargs=[os.getpid()])
            clean_up.callback(_stop, pool)
            # Stopping is the parent's to handle. Workers inherit this mask as they start.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
            try:
                futures = [pool.submit(work, item) for item in items]
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        try:
            yield (future.result() for future in futures)
        except loky.BrokenProcessPool as error:
            raise ChildProcessError(
                "a worker died, most likely for want of memory; give fewer --workers"
            ) from error


def _stop(pool: loky.ProcessPoolExecutor) -> None:
    with _stops_deferred():
        pool.shutdown(kill_workers=True)


@contextlib.contextmanager
def _stops_deferred() -> Iterator[None]:
    """A pool that is interrupted while it starts or stops can no longer be shut down."""
    caught: list[int] = []
    before = [signal.signal(stop, lambda number, _: caught.append(number)) for stop in STOPS]
    try:
        yield
    finally:
        for stop, handler in zip(STOPS, before, strict=True):
            signal.signal(stop, handler)
        if caught:
            signal.raise_signal(caught[0])


def _end_with(parent_pid: int) -> None:
    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(ORPHAN_CHECK_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
