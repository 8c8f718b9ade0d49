"""How the cost of a frame grows with channels, samples, area and people."""

from typing import Any

import numpy as np

from twmhar_ros.bench import Rows
from twmhar_ros.bench.timing import mean_ms, to_and_fro
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.model.checkpoints import starting_network, weights_from
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.scenario import Person, Scenario, Step

REPEATS = 40


def rows() -> Rows:
    yield "Radar and scene", "Imaging, ms", "Network and tracker, ms"
    usual, shipped = Radar.default().model_dump(), Weights.load()
    yield _row("4 x 16 channels, 256 samples, 15 m, 3 people", usual, shipped)
    for count in (4, 64):
        rx = [(0, y_m, 1) for y_m in np.linspace(-0.75, 0.75, count)]
        values = usual | {"antennas": usual["antennas"] | {"rx": rx}}
        yield _row(f"4 x {count} channels", values, shipped)
    for count in (128, 1024):
        values = usual | {"sweep": usual["sweep"] | {"samples": count}}
        yield _row(f"{count} samples", values, shipped)
    for depth_m in (7.5, 30):
        values = usual | {"area": usual["area"] | {"x_m": (0.5, 0.5 + depth_m)}}
        yield _row(f"{depth_m} m", values, shipped)
    for count in (0, 8):
        yield _row(f"{count} people", usual, shipped, count)


def _row(name: str, values: dict[str, Any], weights: Weights, people: int = 3) -> tuple[str, ...]:
    radar = Radar.from_values(values, name)
    if weights.card.misfit(radar, grid := Grid.for_radar(radar)):
        # Untrained for this radar, which does not change what the network costs.
        card = weights.card.model_copy(update={"radar": radar, "grid": grid})
        weights = weights_from(starting_network(card, weights, 0), card)
    walkers = (Person(script=(Step(activity="walking"),)),) * people
    frames = to_and_fro(Scenario(radar=radar, people=walkers), 120)
    pipeline = Pipeline(radar, weights=weights)
    imaging_ms = mean_ms(lambda: pipeline.stream.push(next(frames)), REPEATS)
    whole_ms = mean_ms(lambda: pipeline.push(next(frames)), REPEATS)
    return name, f"{imaging_ms:.2f}", f"{whole_ms - imaging_ms:.2f}"
