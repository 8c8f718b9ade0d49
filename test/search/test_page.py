"""The commander's page: its server over real HTTP, its exports, and the page in a real browser."""

import contextlib
import csv
import http.client
import io
import json
import os
import shutil
import threading
import time

import numpy as np
import pytest
from search_scenes import SOUTH, WEST, Robot

from twmhar_ros.display.search_exports import as_csv, as_html, as_json
from twmhar_ros.display.search_server import PageServer
from twmhar_ros.errors import InputError
from twmhar_ros.search.building import BuildingSearch

MARKUP = "</script><img src=x onerror='document.title=1'> & \"é\" {{ 7*7 }}"
TOKEN = "a-token-for-tests"
JSON = {"Content-Type": "application/json"}


class Served:
    """Two casualties and a ghost."""

    def __init__(self, **options):
        self.robot, self._lock = Robot(BuildingSearch()), threading.Lock()
        trace = {"breath_trace": tuple(np.sin(np.arange(60) / 3).tolist()), "breath_step_s": 0.25}
        self.robot.scan(WEST, (3, -1), (6, 1), (7, -2), **trace)
        self.robot.scan(SOUTH, (3, -1), (6, 1), breathing_rate_bpm=14.0, **trace)
        self.server = PageServer(self.snapshot(), self.mark, **options)

    def snapshot(self):
        with self._lock:
            return self.robot.search.snapshot(self.robot.time_s)

    def mark(self, *change):
        self.robot.search.mark(*change)
        self.server.show(self.snapshot())

    def states(self):
        return {entry.id: entry.state for entry in self.snapshot().entries}

    def ask(self, path, body=None, headers=JSON):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as link:
            link.request("GET" if body is None else "POST", path, body, headers)
            reply = link.getresponse()
            return reply.status, reply.read()


@pytest.fixture
def served(request):
    served = Served(**getattr(request, "param", {}))
    yield served
    served.server.close()


def test_the_list_is_served_and_marked_over_http(served):
    assert served.ask("/mark", '{"id": 2, "mark": "rescued"}')[0] == 200
    listed = json.loads(served.ask("/people.json")[1])
    assert [(each["id"], each["state"]) for each in listed["people"]] == [
        (1, "likely"),
        (2, "rescued"),
    ]
    assert listed["people"][0]["position"] == [3, -1, 0.2]
    assert [each["missed_by"] for each in listed["doubtful"]] == [[2]]


@pytest.mark.parametrize(
    "headers",
    [
        {"Content-Type": "text/plain"},
        JSON | {"Origin": "http://localhost:1"},
        JSON | {"Origin": "null"},
        JSON | {"Sec-Fetch-Site": "same-site"},
        JSON | {"Host": "elsewhere.invalid", "Origin": "http://elsewhere.invalid"},
    ],
)
def test_another_web_page_cannot_change_a_mark(served, headers):
    assert served.ask("/mark", '{"id": 1, "mark": "false"}', headers)[0] == 403
    assert served.states()[1] == "likely"


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[" * 9000,
        '{"id": true, "mark": "false"}',
        '{"id": 7, "mark": "false"}',
        '{"id": 1, "mark": "false", "simulated": true}',
        '{"id": 1, "mark": "false", "note": "\\ud800"}',
        json.dumps({"id": 1, "mark": "false", "note": "x" * 20_000}),
    ],
)
def test_a_bad_mark_is_refused_and_changes_nothing(served, body):
    assert served.ask("/mark", body)[0] in (400, 413)
    assert served.states()[1] == "likely"


@pytest.mark.parametrize("served", [{"token": TOKEN}], indirect=True)
def test_with_a_token_nothing_is_given_or_taken_without_it(served):
    for path in ("/", "/view", "/people.json", "/people.csv", "/report.html"):
        assert served.ask(path)[0] == served.ask(f"{path}?token={TOKEN[:-1]}")[0] == 401
        assert served.ask(f"{path}?token={TOKEN}")[0] == 200
    assert served.ask("/mark?token=%C3%A9", '{"id": 1, "mark": "false"}')[0] == 401
    assert TOKEN.encode() not in served.ask(f"/report.html?token={TOKEN}")[1]


def test_the_page_never_opens_to_a_network_with_no_token(served):
    with pytest.raises(InputError, match="needs a token"):
        PageServer(served.snapshot(), served.mark, "0.0.0.0")
    with pytest.raises(InputError, match="cannot listen"):
        PageServer(served.snapshot(), served.mark, port=served.server.port)


@pytest.mark.parametrize(
    ("note", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("ok;-2+3", "ok;'-2+3"),
        ('two, "awake"\nroom 3-é', 'two, "awake"\nroom 3-é'),
    ],
)
def test_a_note_stays_text_in_a_spreadsheet_and_whole_in_json(served, note, cell):
    served.mark(1, None, note)
    rows = list(csv.DictReader(io.StringIO(as_csv(served.snapshot()).decode("utf-8-sig"))))
    assert (rows[0]["note"], rows[0]["y_m"], len(rows)) == (cell, "-1.0", 3)
    assert json.loads(as_json(served.snapshot()))["people"][0]["note"] == note


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.driver.execute_script(script, selector)

    def wait(self, condition):
        deadline_s = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline_s, self.find("body").text
            time.sleep(0.1)


@pytest.fixture
def browser(chromium):
    """With nothing in its log from the page before."""
    chromium.get("about:blank")
    chromium.get_log("browser")
    return Browser(chromium)


@pytest.fixture(scope="module")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync window-size=1180,820"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    yield driver
    driver.quit()


@pytest.mark.parametrize("served", [{"token": TOKEN}], indirect=True)
def test_an_operator_marks_an_entry_and_sees_stale_data_and_a_lost_link(served, browser):
    browser.driver.get(served.server.address)
    browser.wait(lambda: browser.texts(".badge") == ["1", "2", "3"])
    assert browser.texts(".state") == ["doubtful"]
    assert len(browser.texts(".trace polyline")) == 3
    browser.find('.entry[data-id="1"] .facts').click()
    browser.find(".selected input").send_keys(MARKUP)
    browser.find('.selected [data-mark="rescued"]').click()
    browser.wait(lambda: browser.texts(".badge") == ["2", "3", "1"])
    # What was typed has outlived the list's change of order.
    browser.find(".selected .save").click()
    browser.wait(lambda: browser.texts(".note") == [MARKUP])
    assert served.states()[1] == "rescued"
    # The server still answers, and nothing gives it a new snapshot.
    browser.wait(lambda: "STALE" in browser.find("#alarm").text)
    browser.wait(
        lambda: served.server.show(served.snapshot()) or browser.texts("#link") == ["Live"]
    )
    assert not browser.driver.get_log("browser")
    served.server.close()
    browser.wait(lambda: "LINK LOST" in browser.find("#alarm").text)
    browser.find('.selected [data-mark="false"]').click()
    browser.wait(lambda: "Not saved" in browser.find(".selected .refusal").text)


def test_the_report_is_one_file_with_north_up_and_notes_as_text(served, browser, tmp_path):
    served.mark(2, "confirmed", MARKUP)
    (tmp_path / "report.html").write_bytes(as_html(served.snapshot()))
    browser.driver.get((tmp_path / "report.html").as_uri())
    browser.wait(lambda: browser.texts(".note") == [MARKUP])
    assert browser.driver.title.startswith("2 people, 1 doubtful")
    assert browser.texts("#link") == ["Saved report, not live"]
    centres = "return [...document.querySelectorAll('.pin')].map(p => [p.getCTM().e, p.getCTM().f])"
    _, (x2, y2), (x1, y1) = browser.driver.execute_script(centres)
    assert x2 > x1
    assert (y1 - y2) / (x2 - x1) == pytest.approx(2 / 3)
    assert not browser.driver.get_log("browser")
