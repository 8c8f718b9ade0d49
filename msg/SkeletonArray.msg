# On mocap/skeletons the stamp is the capture's. On labels it is the radar frame's.
std_msgs/Header header
bool simulated
# On labels, that of the RadarFrame.
uint64 sequence
Skeleton[] skeletons
