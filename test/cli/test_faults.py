"""Slow machines, full disks, Ctrl-C and oversized input."""

import contextlib
import ctypes
import os
import resource
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import psutil
import pytest
from support import RADAR, person, pipeline_for, radar_with, refusal, scene, twmhar

from twmhar_ros.occupants.pacing import Pacer
from twmhar_ros.occupants.results import Status
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.process import interruptible
from twmhar_ros.radar.frames import Frame
from twmhar_ros.rhacnet.weights import Weights

TWMHAR = sys.executable, "-m", "twmhar_ros.cli"
SMALL = radar_with(sweep={"samples": 48}, area={"x_m": (0.5, 5)}, antennas={"tx": [[0, 0, 1]]})


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    (folder / "scene.yaml").write_text(
        scene(person("walking", 5, 1), duration_s=3).scenario.to_yaml()
    )
    twmhar("simulate", folder / "scene.yaml", "--output", folder / "walk")
    return folder / "walk"


@pytest.mark.parametrize(("cost_s", "every"), [(0.03, 1), (0.06, 2), (0.25, 8)])
def test_slow_inference_skips_frames_and_sees_the_same_in_those_it_takes(cost_s, every):
    simulator = scene(person("walking", 5, 1), duration_s=3.2)
    whole, paced, pacer = pipeline_for(simulator), pipeline_for(simulator).perception, Pacer()
    seen_m = []
    for frame in simulator:
        heatmaps = whole.stream.push(frame.samples)
        seen_m += [each.keypoints_m for each in whole.perception.detector(heatmaps)[:1]]
        if not pacer.skips(heatmaps):
            result = paced.push(heatmaps)
            pacer.record(cost_s, 20)
    assert (pacer.every, pacer.too_slow) == (every, False)
    assert (result.status, [each.id for each in result.occupants]) == (Status.WARMING_UP, [1])
    # With time to spare, the network's last look was at the frame before the last.
    np.testing.assert_allclose(
        paced.detections[0].keypoints_m, seen_m[-1 - (every == 1)], atol=1e-4
    )


def test_one_hiccup_skips_nothing_and_a_hopeless_machine_is_known_as_such():
    pacer = Pacer()
    pacer.record(5, 20)
    assert pacer.every == 1
    for _ in range(4):
        pacer.record(0.5, 20)
    assert pacer.too_slow


def test_someone_who_came_while_inference_was_stalled_is_not_reported_as_nobody():
    simulator = scene(person("walking", 5, 1, enters_s=22), duration_s=25.5)
    pipeline, stalled = pipeline_for(simulator), range(430, 460)
    heatmaps = (pipeline.stream.push(frame.samples) for frame in simulator)
    results = [
        pipeline.perception.push(each) for n, each in enumerate(heatmaps) if n not in stalled
    ]
    assert (results[429].status, results[429].occupants) == (Status.OK, ())
    assert all(each.occupants for each in results[430:] if each.status == Status.OK)
    assert results[-1].status == Status.OK


def test_reading_ahead_gives_the_same_results_through_a_bad_frame_and_a_restart():
    simulator = scene(person("walking", 5, 1), duration_s=4)
    frames = [Frame(n % 50, each.samples * (n != 20)) for n, each in enumerate(simulator)]
    background = list(simulator.background())
    singly = map(Pipeline(simulator.radar, background).process, frames)
    ahead = Pipeline(simulator.radar, background)
    lines = [each.to_json(0, 0) for each in ahead.process_all(frames)]
    assert lines == [each.to_json(0, 0) for each in singly]
    assert "all zeros" in lines[20] and '"id": 1' in lines[-1]
    assert ahead.heatmaps.frame_count == 30


def test_stamps_that_repeat_change_nothing():
    simulator = scene(person("walking", 5, 1), duration_s=2.5, background_frames=0)
    frozen, running = pipeline_for(simulator), pipeline_for(simulator)
    for n, frame in enumerate(simulator):
        lines = frozen.push(frame.samples, n, 7.0), running.push(frame.samples, n, frame.time_s)
        assert lines[0].to_json(n, 0) == lines[1].to_json(n, 0)


@contextlib.contextmanager
def disk_with_room_for(size_bytes):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("form", ["folder", "sqlite3", "mcap"])
def test_a_recording_that_fills_the_disk_leaves_nothing(recording, tmp_path, capsys, form):
    with disk_with_room_for(1 << 20):
        complaint = refusal(
            capsys,
            *("simulate", recording / "scenario.yaml"),
            *("--format", form, "--output", tmp_path / "out"),
        )
    assert "File too large" in complaint or "disk" in complaint
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_last_whole_analysis(recording, tmp_path, capsys):
    twmhar("analyze", recording, "--output", tmp_path)
    whole = (tmp_path / "walk.jsonl").read_text()
    with disk_with_room_for(len(whole) // 2):
        assert "File too large" in refusal(
            capsys, "analyze", recording, "--output", tmp_path, "--overwrite"
        )
    assert [path.read_text() for path in tmp_path.iterdir()] == [whole]


def test_training_goes_on_from_its_checkpoint_once_the_disk_has_room(tmp_path, capsys):
    (tmp_path / "radar.yaml").write_text(SMALL.to_yaml())
    train = "train", "--radar", tmp_path / "radar.yaml", "--scenes", 1, "--output", tmp_path / "run"
    train += "--batch-frames", 10
    twmhar(*train, "--workers", 1, "--steps", 1)
    with disk_with_room_for(1 << 22):
        assert "File too large" in refusal(capsys, *train, "--workers", 1, "--steps", 2)
    twmhar(*train, "--workers", 1, "--steps", 3)
    assert Weights.load(tmp_path / "run/weights.npz").card.training_steps == 3


def test_ctrl_c_at_any_moment_leaves_a_whole_result_or_none(recording, tmp_path):
    start_s = time.monotonic()
    twmhar("analyze", recording, "--output", tmp_path / "whole")
    whole, took_s = (tmp_path / "whole/walk.jsonl").read_text(), time.monotonic() - start_s
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for attempt, share in enumerate(np.random.default_rng(0).random(6)):
        with contextlib.suppress(SystemExit, KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, share * took_s)
            twmhar("analyze", recording, "--output", tmp_path / str(attempt))
            signal.setitimer(signal.ITIMER_REAL, 0)
        assert [path.read_text() for path in tmp_path.glob(f"{attempt}/*")] in ([], [whole])


def stop_and_be_misreported():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None


def stop_inside_a_c_callback():
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    time.sleep(10)


@pytest.mark.parametrize("work", [stop_and_be_misreported, stop_inside_a_c_callback])
def test_ctrl_c_is_neither_lost_nor_taken_for_an_error(work):
    with pytest.raises(KeyboardInterrupt), interruptible():
        work()


def workers_of(process):
    with contextlib.suppress(psutil.Error):
        return [each for each in process.children() if "--process-name" in each.cmdline()]
    return []


@pytest.mark.parametrize(
    ("stop", "whom", "started", "code"),
    [
        (signal.SIGINT, "group", 1, 130),
        (signal.SIGTERM, "group", 1, 130),
        (signal.SIGTERM, "command", 2, 130),
        (signal.SIGKILL, "command", 2, 137),
        (signal.SIGKILL, "worker", 2, 2),
    ],
)
def test_a_command_and_its_workers_end_together(stop, whom, started, code):
    command = [*TWMHAR, "evaluate", "--scenes", "200", "--workers", "2"]
    with psutil.Popen(command, start_new_session=True, stderr=subprocess.PIPE) as process:
        try:
            while len(workers := workers_of(process)) < started and process.poll() is None:
                time.sleep(0.002)
            time.sleep(0.5 * (started - 1))
            os.kill({"group": -process.pid, "command": process.pid}.get(whom, workers[0].pid), stop)
            # Every child holds this pipe, so it closes only when the last has gone.
            complaint = process.communicate(timeout=60)[1].decode()
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    # As a shell reports it.
    assert (process.returncode if process.returncode >= 0 else 128 - process.returncode) == code
    assert "Traceback" not in complaint
    assert ("a worker died" in complaint) == (whom == "worker")


def test_oversized_input_is_refused_within_a_gigabyte(recording, tmp_path):
    wide = radar_with(sweep={"samples": 8192}, area={"x_m": (0.5, 400)})
    (tmp_path / "wide.yaml").write_text(wide.to_yaml())
    many = RADAR.to_yaml().replace("samples: 256", "samples: 1000000000")
    (tmp_path / "many.yaml").write_text(many)
    for name in ("huge.yaml", "huge.trc"):
        (tmp_path / name).touch()
        os.truncate(tmp_path / name, 1 << 34)
    with zipfile.ZipFile(tmp_path / "bomb.npz", "w") as archive:
        archive.writestr("card.npy", b"")
        archive.filelist[0].file_size = 1 << 31
    for complaint, *arguments in (
        ("past the limit", "train", "--radar", "wide.yaml", "--workers", "1"),
        ("sweep.samples", "analyze", recording, "--radar", "many.yaml"),
        ("larger than the limit", "simulate", "huge.yaml"),
        ("larger than the limit", "label", "huge.trc"),
        ("larger than the limit", "analyze", recording, "--weights", "bomb.npz"),
    ):
        process = subprocess.run(
            [*TWMHAR, *arguments, "--output", "out"],
            cwd=tmp_path,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30,) * 2),
            capture_output=True,
            text=True,
        )
        assert (process.returncode, complaint in process.stderr) == (2, True), process.stderr


def test_a_slow_network_that_runs_on_one_frame_in_four_is_paced_too():
    pacer = Pacer()
    for cost_s in [0.002, 0.002, 0.002, 0.3] * 2:
        pacer.record(cost_s, 20)
    assert pacer.every > 1
