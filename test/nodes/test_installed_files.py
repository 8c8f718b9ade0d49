import subprocess
from pathlib import Path

from ament_index_python import get_package_prefix
from support import ROOT

BUILD = Path(get_package_prefix("twmhar_ros")).parents[1] / "build/twmhar_ros"


def test_colcon_installs_every_file_of_the_package():
    # Files that were added since the last build are taken in, and nothing is compiled.
    for command in ((BUILD,), ("--install", BUILD)):
        subprocess.run(["cmake", *command], cwd=BUILD, check=True, capture_output=True)
    prefix = Path(get_package_prefix("twmhar_ros"))
    places = {"twmhar_ros": next(prefix.glob("lib/python*/*-packages"))}
    places |= dict.fromkeys(("launch", "config", "urdf"), prefix / "share/twmhar_ros")
    for folder, place in places.items():
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                assert (place / path.relative_to(ROOT)).is_file()
