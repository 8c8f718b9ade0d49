"""scripts/check_install does the rest, which needs PyPI and some minutes."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import grimp
import pytest
from support import ROOT, person, scene, twmhar

from twmhar_ros.extras import EXTRAS

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
WITHOUT_EXTRAS = """
import sys
from twmhar_ros.cli.main import main
from twmhar_ros.extras import EXTRAS

class Absent:
    def find_spec(self, name, *_):
        if name in EXTRAS:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent())
main()
"""
READ_ONLY = """
import tempfile

def refuse(*arguments, **options):
    raise OSError(30, "Read-only file system")

tempfile.TemporaryFile = refuse
import numba
from twmhar_ros.compiled import cached

@cached(numba.njit)
def double(value):
    return 2 * value

assert double(4) == 8 and double.stats.cache_path is None
"""


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "script.py").write_text(READ_ONLY)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, tmp_path / "script.py"], env=environment, check=True)


def without_extras(folder, *arguments):
    command = [sys.executable, "-c", WITHOUT_EXTRAS, *arguments]
    own = {key: value for key, value in os.environ.items() if not key.startswith(("ORT_", "XDG_"))}
    environment = own | {"HOME": str(folder / "home")}
    (folder / "home").mkdir()
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_main_job_needs_no_extra_and_leaves_no_telemetry_id(tmp_path):
    scenario = scene(person("walking", 5, 1), duration_s=3).scenario
    (tmp_path / "scene.yaml").write_text(scenario.to_yaml())
    twmhar("simulate", tmp_path / "scene.yaml", "--format", "sqlite3", "--output", tmp_path / "bag")
    analysis = without_extras(tmp_path, "analyze", "bag", "--output", ".")
    assert analysis.returncode == 0, analysis.stderr
    assert re.search(r'"activity": ?"walking"', (tmp_path / "bag.jsonl").read_text())
    assert not list((tmp_path / "home").iterdir())


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("train", "train --output run"),
        ("mocap", "label take.c3d --output a.csv"),
        ("bench", "bench"),
        ("pictures", "evaluate --scenes 1000 --output report"),
    ],
)
def test_a_missing_extra_names_its_install_command(tmp_path, extra, command):
    (tmp_path / "take.c3d").write_bytes(bytes(1024))
    refused = without_extras(tmp_path, *command.split())
    assert refused.returncode == 2
    assert f"pip install 'twmhar_ros[{extra}]'" in refused.stderr


def names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower() for each in requirements}


def test_every_library_that_is_imported_is_asked_for():
    graph = grimp.build_graph("twmhar_ros", include_external_packages=True, cache_dir=None)
    providers = packages_distributions()
    # These come with Numba, Jinja and pydantic.
    main = names(PROJECT["dependencies"]) | {"llvmlite", "markupsafe", "pydantic_core"}
    for library in graph.modules - sys.stdlib_module_names:
        importers = graph.find_modules_that_directly_import(library)
        outside_ros = any(not each.startswith("twmhar_ros.nodes") for each in importers)
        if outside_ros and library in providers and library != "twmhar_ros":
            extra = PROJECT["optional-dependencies"].get(EXTRAS.get(library), ())
            assert names(providers[library]) & (main | names(extra)), library


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    not_source = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "docs", "test")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=not_source)
    files = {str(each.relative_to(source)) for each in source.glob("twmhar_ros/**/*.*")}
    build = "pip wheel --quiet --no-deps --no-build-isolation --no-index ./source"
    subprocess.run([sys.executable, "-m", *build.split()], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not files - set(wheel.namelist())
