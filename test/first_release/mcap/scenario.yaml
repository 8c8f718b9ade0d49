duration_s: 1.7
radar:
  sweep: {start_frequency_hz: 1000000000.0, bandwidth_hz: 1000000000.0, samples: 
      48}
  frame_rate_hz: 20.0
  antennas:
    tx:
    - [0.0, 0.0, 1.0]
    rx:
    - [0.0, -0.05, 1.0]
    - [0.0, 0.05, 1.0]
  area:
    x_m: [1.0, 4.5]
    y_m: [-1.5, 1.5]
    z_m: [0.0, 2.4]
background_frames: 4
people:
- script:
  - {activity: waving}
  position_m: [3.0, 0.0]
