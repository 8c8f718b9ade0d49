# Three people who move about the room through every activity. docs/simulator.md lists every key.
seed: 3
duration_s: 60
people: [{}, {}, {}]
