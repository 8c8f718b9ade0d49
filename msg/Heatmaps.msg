# Everything that inference needs from one frame. The stamp is the frame's.
std_msgs/Header header
bool simulated
uint64 sequence

# The text of a radar.yaml. Its area is divided evenly into cells along x, y and z.
string radar
uint32[3] cells

string[] horizontal_names
float32[] horizontal  # [names, x, y]
string[] vertical_names
float32[] vertical  # [names, x, z]

# Since the filters last started afresh, which they have done `resets` times.
uint64 frame_count
float64 age_s
uint32 resets

float64 noise_floor  # RMS noise of one sample, in the frames' own units
bool has_background
bool sensor_moving
string[] faults

# How often the radar was moved, rewound or given another background. People are kept across
# resets, and not across scenes.
uint32 scenes
# The frame's echoes, [tx, rx, samples, I and Q], and the noise in one range bin of one channel.
float32[] echoes
float64 echo_noise_power
# The empty room in the same form, or nothing where there is no background.
float32[] background_echoes
