"""The gain of a running average that is unbiased from its first sample."""

import math


def running_gain(count: int, step_s: float, time_constant_s: float) -> float:
    """The weight of sample number `count`: a plain mean at first, then an exponential one."""
    return max(1 / max(count, 1), -math.expm1(-step_s / time_constant_s))
