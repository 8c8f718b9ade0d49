"""Walls, relays and shade, against closed forms."""

import numpy as np
import pytest
from hypothesis import given, strategies
from support import RADAR

from twmhar_ros import skeleton as sk
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S
from twmhar_ros.simulation.reverberation import Reverberation
from twmhar_ros.simulation.scenario import NO_TAIL_DB
from twmhar_ros.simulation.shade import Shade
from twmhar_ros.simulation.walls import named_wall, transmission

FREQUENCIES_HZ = RADAR.sweep.frequencies_hz
ANTENNA_M = np.array([[0.0, 0, 1]])


@given(strategies.floats(0.02, 0.5))
def test_a_concrete_slab_passes_what_itu_r_p_2040_gives(thickness_m):
    """Its formula for one slab at right angles, whose phase has the other sign."""
    conductivity_s_m = 0.0462 * (FREQUENCIES_HZ / 1e9) ** 0.7822
    index = np.sqrt(5.24 - 1j * conductivity_s_m / (2 * np.pi * FREQUENCIES_HZ * 8.854e-12))
    face = (1 - index) / (1 + index)
    across = np.exp(-2j * np.pi * thickness_m * index * FREQUENCIES_HZ / SPEED_OF_LIGHT_M_S)
    expected = (1 - face**2) * across / (1 - face**2 * across**2)
    ours = transmission("concrete", thickness_m, FREQUENCIES_HZ)
    np.testing.assert_allclose(ours.conj(), expected, rtol=2e-3)


@pytest.mark.parametrize(("thickness_m", "loss_db"), [(0.24, 23.3), (0.3, 28.1)])
def test_concrete_loses_this_much_there_and_back_over_the_band(thickness_m, loss_db):
    wall = named_wall("concrete", thickness_m, RADAR.sweep)
    assert (wall.loss_db, wall.permittivity) == pytest.approx((loss_db, 5.24), abs=0.05)


def test_walls_lose_in_the_order_of_their_bulk_and_none_gains():
    names = "none", "plasterboard", "hollow_block", "concrete", "reinforced_concrete"
    losses_db = [named_wall(name, 0.2, RADAR.sweep).loss_db for name in names]
    assert losses_db == sorted(set(losses_db))
    assert all(np.abs(transmission(name, 0.2, FREQUENCIES_HZ)).max() <= 1 for name in names[1:])


def test_a_relay_passes_on_the_root_of_its_cross_section_over_4_pi_and_the_distance():
    relay_m, rcs_m2, body_m = np.array([[8.0, 2, 1]]), 2.0, np.array([[4.0, -1, 1]])
    gains = []
    for seed in range(200):
        room = Reverberation(np.random.default_rng(seed), relay_m, np.sqrt([rcs_m2]), NO_TAIL_DB)
        _, gain, length_m, growth_m = room.detours(
            np.zeros(0), body_m, np.array([[0.1, 0, 0]]), ANTENNA_M[0], 0.2
        )
        gains.append(abs(gain.item()))
    assert np.median(gains) == pytest.approx(np.sqrt(rcs_m2 / (4 * np.pi)) / 5, rel=0.05)
    assert (length_m.item(), growth_m.item()) == pytest.approx((5, -0.08), abs=1e-4)


def left_behind(body_m, target_m, wavelength_m=0.2, breath_m=0.0):
    shade = Shade(np.random.default_rng(0), 1, wavelength_m)
    joints_m = np.tile(np.array(body_m, float), (1, len(sk.JOINTS), 1))
    return shade(ANTENNA_M, np.array([target_m], float), joints_m, np.array([breath_m])).item()


def test_a_body_shades_by_its_share_of_the_fresnel_zone_and_only_what_is_behind_it():
    for wavelength_m in (2, 4):
        zone_m2 = np.pi * wavelength_m * 10 / 4
        taken = abs(1 - left_behind((5, 0, 1), (10, 0, 1), wavelength_m))
        assert taken == pytest.approx(0.6 / zone_m2, rel=0.03)
    assert abs(left_behind((5, 0, 1), (10, 0, 1))) < 0.85
    assert left_behind((5, 0, 1), (4, 0, 1)) == left_behind((5, 3, 1), (10, 0, 1)) == 1


def test_a_shadow_breathes_with_its_body():
    shallow, deep = (abs(left_behind((5, 0, 1), (10, 0, 1), breath_m=b)) for b in (0, 0.005))
    assert 1e-3 < shallow - deep < 2e-2
