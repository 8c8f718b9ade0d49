# A change above the noise that no occupant and no known machine accounts for.
string IN_AREA=in_area
string MASKED_ZONE=masked_zone
string OUTSIDE_AREA=outside_area
# The echo has a range, and the antennas agree on no bearing.
string UNFOCUSED=unfocused

geometry_msgs/Point position
float64[9] position_covariance
string whereabouts
