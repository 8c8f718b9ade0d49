"""Settings for a process of our own."""

import contextlib
import ctypes
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

STOPS = (signal.SIGINT, signal.SIGTERM)
RESEND_S = 0.01


def use_one_thread() -> None:
    """On a frame's small arrays, thread pools only fight. NumPy and torch read this on import."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Training asks for more threads. They must not spin for long on a core that others need.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def return_freed_memory() -> None:
    """glibc keeps what start-up used and freed, which is tens of MB. Other C libraries may not."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C and SIGTERM end the block with KeyboardInterrupt, whatever it was doing."""
    stopped, report = False, sys.unraisablehook

    def stop(*_: object) -> None:
        nonlocal stopped
        stopped = True
        raise KeyboardInterrupt

    def resend(lost: Any) -> None:
        # Python drops an exception that is raised in a destructor or a C callback.
        if isinstance(lost.exc_value, KeyboardInterrupt):
            threading.Timer(RESEND_S, os.kill, (os.getpid(), signal.SIGTERM)).start()
        else:
            report(lost)

    for number in STOPS:
        # A shell's background job stays deaf to Ctrl-C.
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, stop)
    sys.unraisablehook = resend
    try:
        yield
    except Exception as error:
        # Numba and compiled modules turn an interrupt into an error of their own.
        if stopped:
            raise KeyboardInterrupt from error
        raise
    finally:
        sys.unraisablehook = report
