"""What each experiment trains and scores."""

import dataclasses
from collections.abc import Iterator, Sequence

from twmhar_ros.bench.experiments.inputs import RADAR, open_inputs, write_inputs
from twmhar_ros.bench.experiments.scoring import score
from twmhar_ros.bench.experiments.study import Study
from twmhar_ros.bench.experiments.variants import ABLATIONS, BASELINES, CONTROL, WINDOWS, Variant
from twmhar_ros.display.comparison import Entry, cells
from twmhar_ros.evaluation.cases import CASES, scored_scenario
from twmhar_ros.learning.batches import Batch, BatchSampler
from twmhar_ros.rhacnet.architecture import SIZES

QUERIES = (1, 2, 3, 6, 12, 24, 48)
OVERFIT_SCENES, OVERFIT_FROM_S, OVERFIT_STEPS, OVERFIT_RATE = 3, 5.89, 400, 1e-3


def baselines(study: Study) -> Iterator[Entry]:
    for variant in BASELINES:
        yield Entry(variant.name, study.figures(study.trained(variant), variant, "background"))


def ablations(study: Study) -> Iterator[Entry]:
    for variant in ABLATIONS:
        network = study.trained(variant)
        *_, found, false, _ = cells(study.figures(network, variant, "motionless"))
        more = ("Motionless: found, %", found), ("Motionless: false per frame", false)
        yield Entry(variant.name, study.figures(network, variant, "background"), more)


def windows(study: Study) -> Iterator[Entry]:
    """Imaging's filters remember more than any window, so the last column limits them too."""
    control = study.trained(CONTROL)
    for frames, variant in sorted(WINDOWS.items()):
        fresh = cells(study.figures(control, CONTROL, "background", frames))[0]
        figures = study.figures(study.trained(variant), variant, "background")
        yield Entry(str(frames), figures, (("Accuracy after only that many frames, %", fresh),))


def queries(study: Study) -> Iterator[Entry]:
    """A query starts from a peak and has no weights of its own, so one network serves all."""
    network = study.trained(CONTROL)
    for count in QUERIES:
        network.decoder.queries = count
        yield Entry(str(count), study.figures(network, CONTROL, "background"))


class _WholeSet(BatchSampler):
    def packed(self, seeds: Sequence[Sequence[int]]) -> Batch:
        return self.pack([shard.read(slice(start, end)) for shard, start, end in self._index.runs])


def overfit(study: Study) -> Iterator[Entry]:
    """The `paper` size, scored on the few frames that it trains on."""
    folder, paper = study.folder / "data" / "overfit", Variant("paper", dict(SIZES["paper"]))
    if not (folder / "shard").exists():
        scenarios = (
            scored_scenario(CASES["background"], RADAR, study.motion_folder, "train", index)
            for index in range(OVERFIT_SCENES)
        )
        write_inputs(folder / "shard", scenarios, OVERFIT_FROM_S, stride=1)
    shards, network = open_inputs(folder, paper.inputs, stride=1), paper.network()
    yield Entry("0", score(network.eval(), shards))
    sampler = _WholeSet(shards[0].info, shards, network.architecture)
    steps = min(study.plan.steps, OVERFIT_STEPS)
    plan = dataclasses.replace(study.plan, steps=steps, learning_rate=OVERFIT_RATE)
    yield Entry(str(plan.steps), score(study.train(paper.name, network, sampler, plan), shards))


# With the heading of what each one varies.
EXPERIMENTS = {
    "baselines": ("Network", baselines),
    "ablations": ("Network", ablations),
    "windows": ("Window, frames", windows),
    "queries": ("Queries", queries),
    "overfit": ("Steps", overfit),
}
