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

# The frame's echoes, and the mean of clutter_count frames: [tx, rx, samples, I and Q].
float32[] echoes
float32[] clutter
uint32 clutter_count
