# Only OK with no occupants means that nobody was detected.
string OK=ok
string WARMING_UP=warming_up
string SENSOR_MOVING=sensor_moving
string DEGRADED=degraded
string NO_DATA=no_data

# The frame's acquisition stamp or, with NO_DATA, the time of sending.
std_msgs/Header header
string status "no_data"
# Why the status is not OK.
string[] reasons
bool simulated
# That of the RadarFrame.
uint64 sequence

PersonActivity[] occupants
