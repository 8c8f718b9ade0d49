"""Brings the environment of ./run up to date. It uses the standard library alone."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Where the machine that built the ROS wheels kept Python's and NumPy's headers.
BUILD_HOST = r"/opt/python/[^/]+/"


def main(ros: str, cache: Path) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"{sys.executable} is older than Python 3.11. Set TWMHAR_PYTHON to a newer one.")
    cache.mkdir(parents=True, exist_ok=True)
    requirements = [ROOT / "requirements/development.txt"]
    requirements += [ROOT / "requirements/ros-wheels.txt"] * (ros == "wheels")
    package = [ROOT / "CMakeLists.txt", ROOT / "package.xml", *sorted(ROOT.glob("msg/*.msg"))]
    package += sorted(ROOT.glob("srv/*.srv")) + sorted(ROOT.glob("action/*.action"))
    # Installed files are links, so only their names matter.
    linked = ("config/*", "launch/*.py", "urdf/*")
    names = sorted(str(path) for each in linked for path in ROOT.glob(each))
    with open(cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        project = [ROOT / name for name in ("pyproject.toml", "setup.py", "setup.cfg")]
        installed = fingerprint([*project, *requirements], str(ROOT))
        when_changed(cache / "installed", installed, lambda: install(ros, cache, requirements))
        if ros != "none":
            built = fingerprint([*package, *requirements, ROOT / "scripts/node.in"], str(names))
            when_changed(cache / "built", built, lambda: build(ros, cache))


def fingerprint(files: list[Path], extra: str) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, files)) + extra.encode()).hexdigest()


def when_changed(stamp: Path, wanted: str, update: Callable[[], None]) -> None:
    if not stamp.exists() or stamp.read_text() != wanted:
        stamp.unlink(missing_ok=True)
        update()
        stamp.write_text(wanted)


def run(cache: Path, *command: str | Path, **environment: str) -> None:
    result = subprocess.run(
        command,
        cwd=cache,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode:
        sys.exit(f"{result.stdout}\nSet-up failed at: {' '.join(map(str, command))}")


def install(ros: str, cache: Path, requirements: list[Path]) -> None:
    if ros == "none":
        print("ROS 2 has no wheels for this platform, and none is sourced: the nodes are left out.")
    print(f"Installing Python packages into {cache} ...", flush=True)
    venv = cache / "venv"
    from_distribution = ["--system-site-packages"] * (ros not in ("wheels", "none"))
    run(cache, sys.executable, "-m", "venv", *from_distribution, venv.resolve())
    files = [argument for path in requirements for argument in ("-r", path)]
    package = f"{ROOT}[all]"
    run(cache, venv / "bin/python", "-m", "pip", "install", *files, "-e", package, PYTHONPATH="")
    if ros == "wheels":
        point_wheels_at_local_headers(venv)


def point_wheels_at_local_headers(venv: Path) -> None:
    import re
    import sysconfig

    packages = next(venv.glob("lib/python*/site-packages"))
    numpy_headers = next(packages.glob("numpy/*core/include"))
    for path in venv.glob("share/*/cmake/*Export.cmake"):
        text = re.sub(
            BUILD_HOST + r'include/[^;"]+', sysconfig.get_path("include"), path.read_text()
        )
        path.write_text(re.sub(BUILD_HOST + r'lib/[^;"]+/include', str(numpy_headers), text))


def build(ros: str, cache: Path) -> None:
    if not shutil.which("c++") or not shutil.which("make"):
        sys.exit(
            "The messages need a C++ compiler and make: install build-essential and python3-dev."
        )
    print("Building the messages ...", flush=True)
    venv = cache / "venv"
    environment = {"PATH": f"{venv}/bin:{os.environ['PATH']}", "TWMHAR_MESSAGES_ONLY": "0"}
    if ros == "wheels":
        environment |= {"AMENT_PREFIX_PATH": str(venv), "CMAKE_PREFIX_PATH": str(venv)}
    for folder in ("build", "install", "source"):
        shutil.rmtree(cache / folder, ignore_errors=True)
    # CMake refuses headers from inside the source folder, and the environment is in there.
    source = cache / "source"
    source.mkdir()
    for path in ROOT.glob("[!.]*"):
        (source / path.name).symlink_to(path)
    python = f"-DPython3_EXECUTABLE={venv}/bin/python"
    run(
        cache,
        "colcon",
        "build",
        "--symlink-install",
        "--paths",
        source,
        "--cmake-args",
        python,
        **environment,
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
