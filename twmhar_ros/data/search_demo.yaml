# The flat that the demo searches: three casualties and a walker. It is wider than one scan.
seed: 4
background_frames: 0
room: {furnished: true, y_m: [-4.4, 4.4], depth_m: 10.4, furniture: 20}
wall: {loss_db: 13}
people:
  - {position_m: [3.4, -3.1], breathing_rate_bpm: 15, script: [{activity: sitting, still: true}]}
  - {position_m: [4.2, 3.3], breathing_rate_bpm: 34, script: [{activity: lying, still: true}]}
  - {position_m: [8.3, -3.4], breathing_rate_bpm: 12, script: [{activity: lying, still: true}]}
  - {position_m: [6.0, 0.0], script: [{activity: walking}]}
