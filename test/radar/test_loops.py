import numpy as np
import pytest
from hypothesis import example, given, strategies
from support import noise, shared

from twmhar_ros.radar.frames import as_complex, is_saturated, zero_runs
from twmhar_ros.radar.loops import join_loops
from twmhar_ros.radar.recording import Recording
from twmhar_ros.radar.stamps import rate_of, sequence_of


def decibels(ratio):
    return 20 * np.log10(np.abs(ratio))


def test_the_real_movers_that_the_mean_cancels_keep_their_strength():
    recording = Recording(shared("recordings/real-mimo-77ghz"))
    loops = np.array([as_complex(frame.samples, recording.radar) for frame in recording])

    still = np.average(loops, axis=0, weights=np.hanning(128))

    def at_the_movers(frame):
        return np.linalg.norm(np.fft.fft((frame - still) * np.hanning(128))[..., 58:63])

    one_loop = at_the_movers(loops[64])
    assert decibels(at_the_movers(loops.mean(axis=0)) / one_loop) < -15
    assert decibels(at_the_movers(join_loops(loops, in_turn=True)) / one_loop) > -1.5


@given(strategies.sampled_from([2, 4, 16, 64]), strategies.floats(-0.45, 0.45))
@example(16, 2.5 / 16)
def test_an_echo_at_any_speed_comes_out_as_the_middle_loop_heard_it(count, turns_per_loop):
    turns = turns_per_loop * np.arange(count)[:, None, None, None] + 20.3 * np.arange(64) / 64
    echo = np.exp(2j * np.pi * turns) * np.ones((1, 4, 1))
    loops = echo + noise(np.random.default_rng(0), echo.shape, 0.01)
    error = join_loops(loops, in_turn=False) - echo[count // 2]
    assert np.sqrt(np.mean(np.abs(error) ** 2)) < 0.2


def test_what_stands_still_gains_as_much_over_the_noise_as_from_the_mean():
    loops = noise(np.random.default_rng(0), (64, 2, 4, 128))
    assert join_loops(loops, in_turn=True).std() == pytest.approx(1 / 8, rel=0.05)


def test_a_movers_speed_puts_no_phase_between_transmitters_that_take_turns():
    chirp = np.arange(64).reshape(32, 2, 1, 1)
    loops = np.exp(2j * np.pi * (chirp / 8 + np.arange(32) / 4))
    first, second = join_loops(
        loops + noise(np.random.default_rng(0), loops.shape, 0.01), in_turn=True
    )
    assert abs(np.angle(np.vdot(first, second), deg=True)) < 1


def test_a_hole_or_clipping_in_the_loops_still_shows_in_the_frame():
    loops = noise(np.random.default_rng(0), (8, 1, 4, 128))
    assert is_saturated(
        join_loops(loops.view(np.float32).clip(-1, 1).view(np.complex64), in_turn=True)
    )
    loops[5, 0, 1:3] = 0
    assert zero_runs(join_loops(loops, in_turn=True)).sum() == 256


@given(strategies.sets(strategies.integers(5, 190), max_size=20), strategies.integers(0, 99))
def test_stamps_tell_lost_frames_from_late_ones(lost, seed):
    sequence = np.array([number for number in range(200) if number not in lost])
    times_s = (sequence + np.random.default_rng(seed).uniform(0, 0.2, len(sequence))) / 30
    assert rate_of(times_s) == pytest.approx(30, rel=0.01)
    assert np.array_equal(sequence_of(times_s, 30), sequence)
    held_up_s = np.array([0, 1, 2, 4.7, 4.8, 5, 6]) / 30
    assert sequence_of(held_up_s, 30).tolist() == list(range(7))
