# The zones in which nobody is reported, from the frame with this stamp on.
std_msgs/Header header
# x low, x high, y low and y high, for each zone in turn.
float64[] zones_m
