import itertools
import socket
import struct

import numpy as np
import pytest
from hypothesis import given, strategies
from stand_in_card import HOST, StandInCard, packets_of, two_lane_bytes
from support import radar_with, shared

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000.commands import parse_reply
from twmhar_ros.radar.dca1000.packets import FrameAssembler
from twmhar_ros.radar.dca1000.samples import SampleLayout
from twmhar_ros.radar.frames import as_complex
from twmhar_ros.radar.sources import SourceSettings
from twmhar_ros.sources import open_source


def small_radar(receivers, samples, **sweep):
    antennas = {"tx": [[0, 0, 1]], "rx": [[0, n / 10, 1] for n in range(receivers)]}
    return radar_with(antennas=antennas, sweep={"samples": samples, "bandwidth_hz": 3.1e7} | sweep)


def udp_payloads(path):
    data, place = path.read_bytes(), 24
    while place < len(data):
        (length,) = struct.unpack_from("<I", data, place + 8)
        packet, place = data[place + 16 : place + 16 + length], place + 16 + length
        yield packet[42 : 34 + int.from_bytes(packet[38:40], "big")]


def test_a_real_capture_gives_its_nine_published_samples():
    radar, assembler = small_radar(1, 4096), FrameAssembler(16384)
    packets = list(udp_payloads(shared("dca1000/test_one_frame.pcap")))
    ((_, payload),) = [frame for packet in packets for frame in assembler.push(packet)]
    samples = as_complex(SampleLayout(radar, "qqii").decode(payload), radar).ravel()
    published = {
        415: -88 + 193j,
        671: -55 + 205j,
        1255: 366 - 21j,
        1262: 582 + 30j,
        1736: -127 - 238j,
        2394: 745 - 301j,
        3293: -90 - 615j,
        3474: 268 - 48j,
        4065: 223 + 120j,
    }
    assert {index: samples[index] for index in published} == published
    replies = [parse_reply(packet) for packet in udp_payloads(shared("dca1000/test_cmd.pcap"))]
    assert (len(replies), all(replies)) == (10, True)


@pytest.mark.parametrize(
    ("order", "first_two", "next_receiver"),
    [
        ("iq", [0 + 1j, 2 + 3j], 16 + 17j),
        ("iiqq", [0 + 2j, 1 + 3j], 16 + 18j),
        ("qqii", [2 + 0j, 3 + 1j], 18 + 16j),
        ("four_lanes", [0 + 4j, 8 + 12j], 1 + 5j),
    ],
)
def test_each_sample_order(order, first_two, next_receiver):
    radar = small_radar(4, 8)
    frame = as_complex(SampleLayout(radar, order).decode(struct.pack("<64h", *range(64))), radar)
    assert (list(frame[0, 0, :2]), frame[0, 1, 0]) == (first_two, next_receiver)


@given(strategies.integers(0, 10_000), strategies.sampled_from([200, 1456, 4000, 65536]))
def test_exactly_the_frames_whose_bytes_all_came_are_given_whole_and_in_order(seed, size):
    rng = np.random.default_rng(seed)
    stream = rng.bytes(300 * 1456)
    packets, assembler = packets_of(stream), FrameAssembler(size)
    lost = set(rng.integers(0, 250, 3).tolist())
    sent = [n for n in [*range(300), *rng.integers(0, 300, 20)] if n not in lost]
    sent.sort(key=lambda n: n + rng.uniform(0, 8))
    frames = [frame for n in sent for frame in assembler.push(packets[n])]
    damaged = {
        index for n in lost for index in range(n * 1456 // size, (n * 1456 + 1455) // size + 1)
    }
    assert frames == [
        (n, stream[n * size : (n + 1) * size])
        for n in range(len(stream) // size)
        if n not in damaged
    ]


@given(strategies.lists(strategies.binary(max_size=40), max_size=20))
def test_garbage_does_not_stop_later_frames(garbage):
    assembler, stream = FrameAssembler(4000), np.random.default_rng(0).bytes(400_000)
    frames = [
        payload for packet in garbage + packets_of(stream) for _, payload in assembler.push(packet)
    ]
    assert frames[-1] == stream[-4000:]


def test_the_source_arms_the_card_ignores_strangers_and_recovers_when_the_card_starts_afresh():
    radar = small_radar(4, 256)
    frames = np.arange(1, 161)[:, None, None, None] * np.ones(radar.frame_shape)
    stream = two_lane_bytes(frames)
    runs = packets_of(stream[: 80 * 4096 + 1000]), packets_of(stream[80 * 4096 :])
    with StandInCard(*runs) as card, socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stranger:
        arrivals, got = iter(open_source("dca1000", SourceSettings(radar, card.options))), []
        stranger.bind(("127.0.0.3", 0))
        for frame in itertools.islice(arrivals, 220):
            stranger.sendto(packets_of(bytes(400_000))[-1], (HOST, card.data_port))
            got += [frame] * bool(frame)
            if len(got) == 160:
                break
        arrivals.close()
    assert [set(frame.samples[..., 0].ravel()) for frame in got] == [
        {125 * n} for n in range(1, 161)
    ]
    assert [frame.sequence for frame in got] == [*range(80), *range(81, 161)]
    assert card.commands == [0x09, 0x0E, 0x0B, 0x03, 0x09, 0x05] * 2 + [0x06]


def test_there_is_no_default_address_or_order():
    with pytest.raises(InputError, match="address: missing; order: missing"):
        open_source("dca1000", SourceSettings(small_radar(1, 8)))


@pytest.mark.parametrize(
    ("status", "fault", "frames_after"),
    [(1, "no LVDS data", 2), (1 << 7, "DDR memory is full", 0), (1 << 9, "buffer is full", 0)],
)
def test_the_cards_faults_are_raised_and_after_an_overflow_no_frame_is_trusted(
    status, fault, frames_after
):
    radar = small_radar(4, 256)
    packets = packets_of(two_lane_bytes(np.ones((2, *radar.frame_shape))))
    with StandInCard([], packets, statuses=[status]) as card:
        source = open_source("dca1000", SourceSettings(radar, card.options))
        with pytest.raises(InputError, match=fault):
            list(itertools.islice(source, 8))
        arrivals = iter(source)
        assert sum(map(bool, itertools.islice(arrivals, 3))) == frames_after
        arrivals.close()
