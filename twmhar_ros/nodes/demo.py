"""What `./run` starts: the system in one process, the terminal view, and RViz if there is one."""

import os
import shutil
import subprocess
from pathlib import Path

from twmhar_ros.nodes.main import COMPOSED, main

RVIZ_FILE = Path(__file__).parents[2] / "config" / "system.rviz"

if __name__ == "__main__":
    has_screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    rviz = None
    if has_screen and shutil.which("rviz2"):
        rviz = subprocess.Popen(
            ["rviz2", "-d", RVIZ_FILE], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
    try:
        main(*COMPOSED, "view")
    finally:
        if rviz:
            rviz.terminate()
