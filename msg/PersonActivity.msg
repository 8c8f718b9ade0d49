string STANDING=standing
string WALKING=walking
string SITTING=sitting
string LYING=lying
string CRAWLING=crawling
string WAVING=waving
string UNKNOWN=unknown

# Never given to another person while the node runs.
uint32 id
# That this is a person, from 0 to 1.
float32 confidence

geometry_msgs/Point position  # the pelvis
geometry_msgs/Vector3 velocity
float64[9] position_covariance

string activity
string[] activity_names
float32[] activity_probabilities

# Empty where no pose can be known. Otherwise: pelvis, right hip, knee and ankle, left hip, knee
# and ankle, spine, thorax, neck, head, left shoulder, elbow and wrist, right shoulder, elbow and
# wrist.
geometry_msgs/Point[] keypoints

# NaN means not measured. It never means that the person is not breathing.
float32 breathing_rate_bpm

float64 age_s
# The last sign of life. Someone who was not seen to leave stays listed, at their last place.
builtin_interfaces/Time last_seen
float64 unseen_s

# From the middle of the antennas, along the floor. It holds even where the bearing is unknown.
float32 range_m
# Does more than breathe.
bool moving
# The chest's recent movement, oldest first, from -1 to 1, with samples breath_step_s apart.
float32[] breath_trace
float32 breath_step_s

# Where they face or, if they lie or crawl, where the head points: anticlockwise from x, or NaN.
float32 heading_rad
# The chance that the heading is right to within 45 degrees.
float32 heading_confidence
