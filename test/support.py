"""What many tests need: closed-form echoes, small scenes, and the files beside the repository."""

import dataclasses
import functools
import json
from pathlib import Path

import numpy as np
import pytest

from twmhar_ros.cli.main import main
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator

ROOT = Path(__file__).parents[1]
RADAR = Radar.default()
shipped_weights = functools.cache(Weights.load)


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the data in ../shared/{name} is absent")
    return path


def radar_with(**changes):
    values = RADAR.model_dump()
    for key, change in changes.items():
        values[key] = values[key] | change if isinstance(change, dict) else change
    return Radar.from_values(values, "test")


def echo(radar, path_m):
    return np.exp(2j * np.pi * radar.sweep.frequencies_hz * path_m[..., None] / SPEED_OF_LIGHT_M_S)


def free_space_echo(radar, point_m):
    tx_m, rx_m = (
        np.linalg.norm(np.subtract(a, point_m), axis=1)
        for a in (radar.antennas.tx, radar.antennas.rx)
    )
    return echo(radar, tx_m[:, None] + rx_m)


def noise(rng, shape, rms=1.0):
    return rms * rng.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0] / 2**0.5


def peak_m(grid, top_view):
    x, y = np.unravel_index(top_view.argmax(), top_view.shape)
    return np.array([grid.centres_m(0)[x], grid.centres_m(1)[y]])


def person(activity, x_m, y_m, still=False, **more):
    return {"script": [{"activity": activity, "still": still}], "position_m": (x_m, y_m)} | more


def scene(*people, **values):
    """Through an ordinary wall, with few samples: the same heatmaps, sooner."""
    usual = {"people": people, "wall": {"loss_db": 13}, "radar": radar_with(sweep={"samples": 128})}
    return Simulator(Scenario.model_validate(usual | values))


def pipeline_for(simulator, **options):
    background = simulator.background() if simulator.scenario.background_frames else None
    return Pipeline(simulator.radar, background, **{"weights": shipped_weights()} | options)


def without_close_up():
    card = shipped_weights().card.model_copy(update={"close_up": None})
    return dataclasses.replace(shipped_weights(), card=card)


def results_of(simulator, **options):
    pipeline = pipeline_for(simulator, **options)
    return [pipeline.push(frame.samples) for frame in simulator]


def is_watching(result):
    """`ok` takes 20 s to earn, and people are reported long before."""
    return result.status in ("warming_up", "ok") and bool(result.occupants)


def twmhar(*arguments):
    main([str(argument) for argument in arguments])


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        twmhar(*arguments)
    assert stop.value.code == 2
    return capsys.readouterr().err


def analysed(recording, folder, *options):
    twmhar("analyze", recording, "--output", folder, "--overwrite", *options)
    return [
        json.loads(line) for line in (folder / f"{recording.name}.jsonl").read_text().splitlines()
    ]
