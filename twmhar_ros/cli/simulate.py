"""`twmhar simulate`."""

from argparse import Namespace

from twmhar_ros.cli.common import check_outputs, stated_radar
from twmhar_ros.files import atomically
from twmhar_ros.progress import with_progress
from twmhar_ros.simulation.scenario import DEMO_SCENARIO, Scenario


def run(arguments: Namespace) -> None:
    check_outputs(arguments, arguments.output)
    changes = {"radar": stated_radar(arguments), "seed": arguments.seed}
    stated = dict(Scenario.load(arguments.scenario or DEMO_SCENARIO))
    scenario = Scenario.from_values(
        stated | {key: value for key, value in changes.items() if value is not None}, "--seed"
    )

    from twmhar_ros.simulation.export import write_bag, write_simulation
    from twmhar_ros.simulation.simulator import Simulator

    simulator = Simulator(scenario)
    frames = with_progress(simulator, "simulating", simulator.frame_count)
    with atomically(arguments.output) as partial:
        if arguments.format == "folder":
            write_simulation(partial, simulator, frames)
        else:
            write_bag(partial, arguments.output.name, arguments.format, simulator, frames)
    print(f"{arguments.output}: {simulator.frame_count} simulated frames")
