"""What `./run` starts: the simulated search, in its own namespace, and RViz if there is one."""

import os
import shutil
import subprocess
from pathlib import Path

from twmhar_ros.nodes.main import main
from twmhar_ros.process import use_one_thread

RVIZ_FILE = Path(__file__).parents[2] / "config" / "system.rviz"

if __name__ == "__main__":
    use_one_thread()
    has_screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    rviz = None
    if has_screen and shutil.which("rviz2"):
        from twmhar_ros.nodes.search import DEMO_NAMESPACE

        rviz = subprocess.Popen(
            ["rviz2", "-d", RVIZ_FILE, "-f", "map", "--ros-args", "-r", f"__ns:={DEMO_NAMESPACE}"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    try:
        main("search_demo")
    finally:
        if rviz:
            rviz.terminate()
