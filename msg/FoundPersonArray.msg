# A search's list. It says nothing of places that are not covered.

std_msgs/Header header
bool simulated
# Most urgent first.
FoundPerson[] people
# Changes that no person accounts for, and that no other view has settled.
geometry_msgs/Point[] possible_people

# The share of the area to search that is covered, from 0 to 1.
float32 covered_share
# Where to put the radar's frame next. There is none when no pose would add anything.
bool has_next_pose
geometry_msgs/Pose next_pose
string next_pose_reason

# What is wrong now, such as a missing transform.
string[] problems
