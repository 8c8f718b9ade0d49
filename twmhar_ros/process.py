"""Settings for a process of our own. They must be made before NumPy or torch is imported."""

import os


def use_one_thread() -> None:
    """A frame's arrays are so small that thread pools only fight each other."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
