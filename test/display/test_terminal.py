import io

from rich.console import Console
from scenes_to_show import full_result
from support import RADAR

from twmhar_ros.display.terminal import TerminalView, screen
from twmhar_ros.occupants.results import Result, Status


def plan_and_text(result):
    console = Console(file=io.StringIO(), width=120)
    console.print(screen(result, RADAR.area, 120))
    text = console.file.getvalue()
    return [line[2:78] for line in text.splitlines() if line.startswith("│")], text


def test_the_plan_shows_what_is_not_seen_and_who_may_be_there():
    plan, text = plan_and_text(full_result())
    assert plan[0].startswith("#" * 10)
    assert plan[-1].startswith(" " * 20) and plan[-1].endswith("." * 12 + ":" * 12)
    assert "?" in plan[1] and "(1)" in plan[8]
    assert all(")" in row or "2" in row for row in plan)
    for words in ("last seen 42 s ago", "bearing unsure", "in a masked zone", "weights do not fit"):
        assert words in text


def test_with_no_coverage_nothing_looks_seen():
    plan, text = plan_and_text(Result(Status.NO_DATA))
    assert set("".join(plan)) == {":", ">"} and "CANNOT TELL, 0% covered" in text


def test_a_log_gets_the_same_facts():
    console = Console(file=io.StringIO(), width=40)
    TerminalView(console).show(full_result(), None)
    note, line = console.file.getvalue().splitlines()
    assert note == "note: the weights do not fit this radar"
    assert "2 detected, 1 possible, 64% covered" in line and "masked zone at (2.0, 2.5)" in line
