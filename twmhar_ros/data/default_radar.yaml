# The radar for which the shipped weights were trained. docs/radar.md lists every key.
sweep: {start_frequency_hz: 1e9, bandwidth_hz: 1e9, samples: 256, duration_s: 0.05}
frame_rate_hz: 20
antennas: # metres: x into the room, y left, z up from the floor
  tx: [[0, 0, 0.55], [0, 0, 0.85], [0, 0, 1.15], [0, 0, 1.45]]
  rx: [[0, -0.75, 1], [0, -0.65, 1], [0, -0.55, 1], [0, -0.45, 1],
       [0, -0.35, 1], [0, -0.25, 1], [0, -0.15, 1], [0, -0.05, 1],
       [0, 0.05, 1], [0, 0.15, 1], [0, 0.25, 1], [0, 0.35, 1],
       [0, 0.45, 1], [0, 0.55, 1], [0, 0.65, 1], [0, 0.75, 1]]
wall: {distance_m: 0.1, thickness_m: 0.24, permittivity: 4.5}
area: {x_m: [0.5, 15.5], y_m: [-3, 3], z_m: [0, 2.4]}
