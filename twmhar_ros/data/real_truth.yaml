# What is known of the real recordings that `twmhar bench real` scores. docs/real.md has their
# origins. A name may hold wildcards. A path is of [time in s, x, y], where the radar is at `radar_m`.
recordings:
  - name: real-walk/101
    radar_m: [-2, 2]
    path: &surveyed [[1.5, 1, -1], [8, 1, 1], [14.7, -1, 1], [24.7, 1, -1]]
    from_s: 3
  - {name: real-walk/104, radar_m: [-2, -2], path: *surveyed, from_s: 3}
  - {name: real-walk-2hz, path: [[5, 3.8, 0], [63, 1.0, 0], [100, 4.3, 0]], from_s: 5, until_s: 100}
  - {name: real-wall/one-person, path: [[0, 1.2, 0]], rates_bpm: [[0, 17.1]]}
  - {name: real-wall/two-people, path: [[0, 0.87, 0]], rates_bpm: [[0, 21.7]], people: 2}
  # The belt's rates are means over 30 s, and a given rate describes the 19 s before it.
  - name: real-breathing
    path: [[0, 1.74, 0]]
    rates_bpm: [[55, 14.9], [85, 14.5], [115, 16.8]]
  - {name: real-breathing-60ghz/pulsed, path: [[0, 0.66, 0]], rates_bpm: [[0, 18.5]]}
  # This one ends at 20 s.
  - {name: real-breathing-60ghz/fmcw, path: [[0, 0.7, 0]], rates_bpm: [[0, 15.2]], from_s: 15}
  - {name: real-through-door/*-occupied, from_s: 5}
  - {name: real-through-door/*-empty, people: 0, from_s: 0}
  - {name: real-through-obstacles/*-occupied, from_s: 5}
  - {name: real-through-obstacles/*-empty, people: 0, from_s: 0}
