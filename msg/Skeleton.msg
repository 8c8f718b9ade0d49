# One person in motion capture, in the radar's axes.
uint32 id
# In the order of PersonActivity.keypoints. A joint that was not seen is NaN.
geometry_msgs/Point[17] keypoints
# Empty if not known.
string activity
