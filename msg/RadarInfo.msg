# Describes the frames on radar/frames. Latched, and repeated once a second for bags.
std_msgs/Header header
bool simulated

# The text of a radar.yaml.
string description
# The mean frame of the empty room, laid out as RadarFrame.iq. Empty if the source has none.
float32[] background_iq
