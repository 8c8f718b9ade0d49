# One person in motion capture, in metres. On labels it is in the radar's axes.
# Someone who is in the room and not tracked is sent with every joint NaN; leave out only the absent.
uint32 id
# In the order of PersonActivity.keypoints. A joint that was not seen is NaN.
geometry_msgs/Point[17] keypoints
# Empty if not known.
string activity
