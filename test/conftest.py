import os
import signal

import pytest
from hypothesis import settings

from twmhar_ros.process import use_one_thread

use_one_thread()
# A background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Live systems run one at a time, since two at once would starve each other."""
    for item in items:
        is_live = item.path.parent.name == "nodes"
        item.add_marker(pytest.mark.xdist_group("nodes" if is_live else item.path.stem))
