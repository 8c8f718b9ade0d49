import subprocess

from support import ROOT


def test_imports_go_one_way_and_only_the_nodes_import_ros():
    """The rules are in pyproject.toml."""
    check = subprocess.run(["lint-imports", "--no-cache"], cwd=ROOT, capture_output=True, text=True)
    assert check.returncode == 0, check.stdout
