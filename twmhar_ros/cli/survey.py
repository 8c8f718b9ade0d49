"""`twmhar survey`."""

import contextlib
import dataclasses
import functools
import itertools
import sys
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from twmhar_ros.cli.common import (
    as_stated,
    check_outputs,
    pipeline_for,
    stated_radar,
    stated_weights,
)
from twmhar_ros.display.search_exports import EXPORTS
from twmhar_ros.display.search_terminal import print_list
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.occupants.results import Result
from twmhar_ros.radar.bags.reader import BagRecording, radar_namespaces
from twmhar_ros.radar.recording import Recording, bag_files, open_recording, timed
from twmhar_ros.radar.sources import following_radar
from twmhar_ros.search import bags
from twmhar_ros.search.building import BuildingSearch, Snapshot
from twmhar_ros.search.robot_map import RobotMap
from twmhar_ros.search.store import Store
from twmhar_ros.search.survey import (
    Observation,
    Survey,
    SurveyScan,
    replay,
    sampled,
    starting_at,
    while_parked,
)
from twmhar_ros.workers import in_parallel

# With no start_s, a scan begins this long after the one before it has ended.
BETWEEN_SCANS_S = 30.0
Samples = list[tuple[int, float, Result]]


@dataclass(frozen=True)
class _Source:
    """One radar of one of the survey's scans."""

    path: Path
    namespace: str | None

    def open(self, arguments: Namespace) -> Recording | BagRecording:
        return open_recording(self.path, stated_radar(arguments), self.namespace)


def run(arguments: Namespace) -> None:
    path, outputs = arguments.survey, [arguments.output / name for name in EXPORTS]
    if path.suffix == ".sqlite":
        check_outputs(arguments, *outputs)
        snapshot = _stored(path)
    else:
        if _is_bag(path) or path.is_dir():
            survey, folder = Survey(scans=(SurveyScan(recording=str(path)),)), Path()
        else:
            survey, folder = Survey.load(path), path.parent
        paths = [folder / Path(scan.recording).expanduser() for scan in survey.scans]
        check_outputs(arguments, *outputs, also_read=paths)
        snapshot = _surveyed(survey, folder, paths, arguments)
    for output, export in zip(outputs, EXPORTS.values(), strict=True):
        with atomically(output) as partial:
            partial.write_bytes(export(snapshot))
    for problem in snapshot.problems:
        print(f"twmhar survey: {problem}", file=sys.stderr)
    print_list(snapshot)
    print(f"Wrote {', '.join(map(str, outputs))}")


def _is_bag(path: Path) -> bool:
    return not (path / "frames.npy").exists() and bool(bag_files(path))


def _stored(path: Path) -> Snapshot:
    if not path.is_file() or not path.stat().st_size:
        raise InputError(f"{path}: there is no such search")
    with contextlib.closing(Store(path)) as store:
        end_s = max((scan.end_s for scan in store.scans.values()), default=0)
        return BuildingSearch(store).snapshot(end_s)


def _surveyed(survey: Survey, folder: Path, paths: list[Path], arguments: Namespace) -> Snapshot:
    # Whatever can be refused is refused before the slow work.
    by_scan = [_sources(scan, path) for scan, path in zip(survey.scans, paths, strict=True)]
    sources = list(itertools.chain.from_iterable(by_scan))
    simulated = _check_recordings(sources, arguments)
    unplaced = [path for scan, path in zip(survey.scans, paths, strict=True) if not scan.pose]
    frames = {arguments.map_frame or bags.fixed_frame(path) for path in unplaced}
    if len(frames) > 1 or ("odom" in frames and len(unplaced) > 1 and not arguments.map_frame):
        raise InputError(
            f"the bags are in {' and '.join(sorted(frames))}, so they may share no map; give each "
            "its position_m and yaw_deg, or name a frame that they share with --map-frame"
        )
    map_frame = frames.pop() if frames else "map"
    search = BuildingSearch(Store(simulated=simulated), survey)
    if survey.map:
        search.robot_map = RobotMap.load(folder / survey.map.expanduser())
    elif unplaced:
        search.robot_map = bags.last_map(unplaced[-1], map_frame)
    stated_weights(arguments)

    analyse = functools.partial(_analysed, arguments)
    samples = dict(
        zip(sources, in_parallel(analyse, sources, arguments.workers, "scans"), strict=True)
    )
    recordings: list[list[Observation]] = []
    jumps: list[str] = []
    for scan, own in zip(survey.scans, by_scan, strict=True):
        start_s = scan.start_s
        if scan.pose:
            results = [(time_s, result) for _, time_s, result in samples[own[0]]]
            name = "/".join(filter(None, (scan.recording, (scan.namespace or "").strip("/"))))
            observed = [while_parked(name, results, scan.pose)]
            if start_s is None:
                start_s = recordings[-1][-1].time_s + BETWEEN_SCANS_S if recordings else 0
        else:
            radars = {
                each.namespace or "/": _stamped(each, samples[each], arguments) for each in own
            }
            name = scan.recording if len(paths) > 1 else own[0].path.absolute().name
            observed, own_jumps = bags.located(own[0].path, map_frame, radars, name)
            jumps += own_jumps
        recordings += observed if start_s is None else starting_at(start_s, observed)
    snapshot = replay(search, recordings)
    problems = (*snapshot.problems, *dict.fromkeys(jumps))
    if not snapshot.scans:
        raise InputError(
            f"no scan could be placed: {'; '.join(problems) or 'no radar stood still'}"
        )
    return dataclasses.replace(snapshot, problems=problems)


def _sources(scan: SurveyScan, path: Path) -> list[_Source]:
    if not path.exists():
        raise InputError(f"{path}: there is no such recording")
    if scan.pose:
        return [_Source(path, scan.namespace)]
    if not _is_bag(path):
        raise InputError(
            f"{path}: only a bag can hold its own pose; list it in a survey file, with position_m "
            "and yaw_deg"
        )
    namespaces = [scan.namespace] if scan.namespace else radar_namespaces(path)
    return [_Source(path, namespace) for namespace in namespaces or ["/"]]


def _check_recordings(sources: list[_Source], arguments: Namespace) -> bool:
    """Returns whether they are simulated."""
    seen, kinds = set(), {}
    for source in sources:
        identity = source.path.resolve(), (source.namespace or "").strip("/")
        if identity in seen:
            raise InputError(f"{source.path} is listed twice, and was made from only one pose")
        seen.add(identity)
        kinds[source.open(arguments).simulated] = source.path
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[True]} is simulated and {kinds[False]} is real; they never join one list"
        )
    return True in kinds


def _analysed(arguments: Namespace, source: _Source) -> Samples:
    recording = following_radar(source.open(arguments))
    pipeline = pipeline_for(recording, stated_weights(arguments), arguments)
    times, frames = itertools.tee(timed(recording))
    results = pipeline.process_all(as_stated(frame, arguments) for _, frame in frames)
    return list(
        sampled((time_s, result) for result, (time_s, _) in zip(results, times, strict=True))
    )


def _stamped(source: _Source, samples: Samples, arguments: Namespace) -> list[bags.Stamped]:
    recording = BagRecording(source.path, stated_radar(arguments), source.namespace)
    return bags.stamped(recording, {index: result for index, _, result in samples})
