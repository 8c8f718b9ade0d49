# One entry of a search's list, however many scans saw the person.

string LIKELY=likely
# Other views contradict it, or its place is unsure. `remarks` says which.
string DOUBTFUL=doubtful
# An operator's marks.
string CONFIRMED=confirmed
string RESCUED=rescued
string FALSE=false

# Never given to another person in this search.
uint32 id
string state
# Why the entry is urgent or doubtful.
string[] remarks
string note

geometry_msgs/Point position  # the pelvis, on the map
float64[4] position_covariance  # of x and y
string activity
# They were on the move when last seen, so they may be elsewhere by now.
bool roaming

# NaN means not measured. It never means that the person is not breathing.
float32 breathing_rate_bpm
# How much the rate rises each minute. NaN until it is known.
float32 breathing_trend_bpm_per_min

builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
# Scans, by number: those that saw the person, and those that covered the place and did not.
uint32[] seen_by
uint32[] missed_by
