import numpy as np
import pytest
import torch
from support import RADAR, free_space_echo, noise, radar_with

from twmhar_ros.rhacnet import looks
from twmhar_ros.rhacnet.model.close_up_filters import FIGURES, HEIGHTS_M, EchoFilters

OPEN = radar_with(wall=None)
PLACE_M = np.array([6.0, 1.5])


def look_at(frames, radar=OPEN, background=None, noise_rms=1e-3):
    window = np.hanning(radar.sweep.samples + 2)[1:-1].astype(np.float32)
    memory = looks.EchoMemory(radar)
    background = np.zeros(radar.frame_shape, np.complex64) if background is None else background
    for count, frame in enumerate(frames, start=1):
        memory.push((frame * window).astype(np.complex64), background * window)
        if count % looks.LOOK_FRAMES == 0:
            memory.end_block(noise_rms**2 * np.square(window).sum())
    return memory.looks(PLACE_M[None])[0]


def point_m(beyond_m=0.0, left_rad=0.0, height_m=1.0):
    place = complex(*PLACE_M)
    place *= (1 + beyond_m / abs(place)) * np.exp(1j * left_rad)
    return place.real, place.imag, height_m


@pytest.mark.parametrize("seed", range(4))
def test_a_point_shows_at_its_range_and_in_its_beam_with_the_gain_of_the_array(seed):
    rng = np.random.default_rng(seed)
    at, beam = rng.integers(2, looks.RANGES - 2), rng.integers(looks.BEAMS)
    there_m = point_m(looks.range_offsets_m()[at], (beam - 1) * looks.BEAM_SHARE)
    static = look_at([free_space_echo(OPEN, there_m)] * 16).echoes[looks.STATIC]
    power = np.square(np.abs(static.mean(axis=0)))
    assert np.unravel_index(power.argmax(), power.shape) == (beam, at)
    # 16 receivers and 256 samples add up, less the window's 1.5.
    assert power.max() == pytest.approx(1e6 * 16 * 256 / 1.5, rel=0.1)


def test_noise_has_a_power_of_one_in_a_frame_and_an_eighth_in_a_block():
    rng = np.random.default_rng(0)
    power = np.square(np.abs(look_at(noise(rng, (96, *OPEN.frame_shape), 1e-3)).echoes))
    assert power[: looks.FRAMES].mean() == pytest.approx(11 / 12, rel=0.1)
    assert power[looks.FRAMES : looks.STATIC].mean() == pytest.approx(11 / 12 / 8, rel=0.1)


def test_the_phase_of_a_millimetre_survives_in_the_blocks():
    moves_m = 1e-3 * np.sin(np.arange(looks.BLOCKS))
    frames = np.repeat([free_space_echo(OPEN, point_m(each)) for each in moves_m], 8, axis=0)
    echoes = look_at(frames).echoes[:, 0, 1, 8]
    phases_rad = (echoes[looks.FRAMES : looks.STATIC] / echoes[looks.STATIC]).imag
    expected_rad = 4 * np.pi / OPEN.sweep.wavelength_m * (moves_m - moves_m.mean())
    np.testing.assert_allclose(phases_rad, expected_rad, atol=0.002)


def test_neither_the_number_of_samples_nor_the_order_of_the_cables_changes_a_look():
    def static(radar):
        frames = [free_space_echo(radar, point_m(0.3, 0.03, 0.4))] * 8
        return look_at(frames, radar).echoes[looks.STATIC] / radar.sweep.samples**0.5

    other = radar_with(wall=None, sweep={"samples": 128}, antennas={"tx": RADAR.antennas.tx[::-1]})
    assert np.abs(static(other) - static(OPEN)).max() < 0.03 * np.abs(static(OPEN)).max()


@pytest.mark.parametrize(("rate_hz", "follows"), [(0.3, True), (0.5, False)])
def test_company_tells_a_nearer_echo_that_breathes_in_step_from_one_that_does_not(rate_hz, follows):
    def frame(time_s):
        own_m, theirs_m = 0.004 * np.sin(2 * np.pi * np.array([0.3, rate_hz]) * time_s)
        return sum(free_space_echo(OPEN, point_m(each)) for each in (own_m, theirs_m - 3))

    company = look_at(map(frame, np.arange(96) / 20)).company
    nearer = company[: looks.COMPANY_CELLS[0] - 5]
    cell = nearer[:, 2].argmax()
    assert cell == pytest.approx(looks.COMPANY_CELLS[0] - 3 / looks.COMPANY_CELL_M, abs=1)
    assert nearer[cell, 4] > 0.95 if follows else nearer[cell, 4] < 0.2


@pytest.mark.parametrize("height", [1, 3, 5])
def test_the_filter_for_a_points_height_is_the_strongest_whatever_the_overall_phase(height):
    look = look_at([free_space_echo(OPEN, point_m(height_m=HEIGHTS_M[height]))] * 16)
    filters, context = EchoFilters(OPEN, 4), torch.from_numpy(look.context[None])
    plain, turned = (
        filters(torch.from_numpy(looks.as_real(each)[None]), context[:, 0], context[:, 2])[0]
        for each in (look.echoes, look.echoes * np.complex64(np.exp(2j)))
    )
    torch.testing.assert_close(plain, turned, atol=1e-3, rtol=0)
    static = plain[0].unflatten(1, (FIGURES, -1))[:, 0, : len(HEIGHTS_M) * looks.BEAMS].amax(dim=0)
    assert divmod(int(static.argmax()), looks.BEAMS) == (height, 1)
