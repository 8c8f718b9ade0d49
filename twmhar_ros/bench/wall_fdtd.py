"""Compares our wall models with Meep, a full-wave solver, in two dimensions.

Meep has a Python of its own, so this takes two steps:
    PYTHON_WITH_MEEP twmhar_ros/bench/wall_fdtd.py solve fields.npz
    ./run python -m twmhar_ros.bench.wall_fdtd compare fields.npz
"""

import sys

import numpy as np

SPEED_OF_LIGHT_M_S = 299_792_458.0
FREQUENCIES_HZ = 1e9 + np.arange(64) * 1e9 / 64
CELL_M = 0.004
# The default wall, with the conductivity of brick at 1.5 GHz. The antenna is at the origin.
DISTANCE_M, THICKNESS_M, PERMITTIVITY, SIEMENS_M = 0.1, 0.24, 4.5, 0.0254
OHMS_OF_SPACE = 376.73
TARGETS_M = [(0.8, 0), (0.8, 0.8), (1.5, 0), (1.5, 0.75), (1.5, 1.5), (3, 0), (3, 1.5)]
RECEIVERS_M = [(0, 0.15 + 0.048 * number) for number in range(16)]


def solve(path: str) -> None:
    """The field of a line source at each place, with and without the wall."""
    import meep

    meep.verbosity(0)
    fields = {}
    brick = meep.Medium(
        epsilon=PERMITTIVITY, D_conductivity=SIEMENS_M * OHMS_OF_SPACE / PERMITTIVITY
    )
    wall = meep.Block(
        meep.Vector3(THICKNESS_M, meep.inf, meep.inf),
        center=meep.Vector3(DISTANCE_M + THICKNESS_M / 2),
        material=brick,
    )
    for name, geometry in (("free", []), ("walled", [wall])):
        pulse = meep.GaussianSource(1.5e9 / SPEED_OF_LIGHT_M_S, fwidth=2.5e9 / SPEED_OF_LIGHT_M_S)
        simulation = meep.Simulation(
            cell_size=meep.Vector3(4, 4),
            geometry_center=meep.Vector3(1.4),
            resolution=1 / CELL_M,
            geometry=geometry,
            sources=[meep.Source(pulse, meep.Ez, meep.Vector3())],
            boundary_layers=[meep.PML(0.36)],
            symmetries=[meep.Mirror(meep.Y)],
        )
        probes = [
            simulation.add_dft_fields(
                [meep.Ez],
                FREQUENCIES_HZ / SPEED_OF_LIGHT_M_S,
                center=meep.Vector3(*place_m),
                size=meep.Vector3(),
            )
            for place_m in TARGETS_M + RECEIVERS_M
        ]
        simulation.run(until=8)
        fields[name] = [
            [simulation.get_dft_array(probe, meep.Ez, k).mean() for k in range(len(FREQUENCIES_HZ))]
            for probe in probes
        ]
    np.savez(path, **fields)  # type: ignore[arg-type]


def compare(path: str) -> None:
    from twmhar_ros.imaging.calibration.errors import ChannelErrors
    from twmhar_ros.imaging.calibration.gates import Profiles
    from twmhar_ros.imaging.calibration.near_echoes import read_near_echoes
    from twmhar_ros.radar.description import Radar
    from twmhar_ros.radar.propagation import optical_path_m

    fields, targets = np.load(path), len(TARGETS_M)
    window, errors_m = np.hanning(len(FREQUENCIES_HZ)), np.arange(-0.1, 0.1, 0.0001)
    print("| Target, m | Path that the wall adds, mm | Ours less Meep's, mm | Loss, dB |")
    for place_m, through in zip(TARGETS_M, fields["walled"] / fields["free"], strict=False):
        ours_m = optical_path_m(*place_m, THICKNESS_M, PERMITTIVITY) - np.hypot(*place_m)
        turns = np.outer(ours_m + errors_m, FREQUENCIES_HZ / SPEED_OF_LIGHT_M_S)
        error_m = errors_m[(np.exp(-2j * np.pi * turns) @ (through * window)).real.argmax()]
        loss_db = -20 * np.log10(np.average(np.abs(through), weights=window))
        print(
            f"| {place_m} | {1000 * (ours_m + error_m):.1f} | {-1000 * error_m:+.1f} | "
            f"{loss_db:.1f} |"
        )

    # The source's own spectrum is divided out by way of the nearest receiver's free field.
    apart_m = RECEIVERS_M[0][1]
    direct = np.exp(2j * np.pi * FREQUENCIES_HZ * apart_m / SPEED_OF_LIGHT_M_S)
    frame = (fields["walled"][targets:] / fields["free"][targets] * direct)[None]
    values = Radar.default().model_dump()
    values["wall"] = None
    values["sweep"] |= {"samples": len(FREQUENCIES_HZ)}
    values["area"] |= {"x_m": (0.5, 8)}
    values["antennas"] = {"tx": [(0, 0, 1)], "rx": [(x, y, 1) for x, y in RECEIVERS_M]}
    stated = {"distance_m": DISTANCE_M, "thickness_m": 0.1, "permittivity": 2}
    for title, wall in (("no wall stated", None), ("its distance stated", stated)):
        radar = Radar.from_values(values | {"wall": wall}, "the solver's array")
        print(title, read_near_echoes(Profiles(radar)(frame), radar, ChannelErrors.none(radar)))


if __name__ == "__main__":
    {"solve": solve, "compare": compare}[sys.argv[1]](sys.argv[2])
