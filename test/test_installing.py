import os
import subprocess
import sys

from support import ROOT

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
