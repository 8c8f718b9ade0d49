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
# While there is one, a result with no occupants is not OK.
PossiblePerson[] possible_people

# The share of the area where a shallow breath would have been found by now, from 0 to 1.
float32 covered_share
# More of the area will be covered if the radar stays where it is.
bool waiting_helps true
# Limits that hold whatever the status, such as weights that do not fit the radar.
string[] notices
