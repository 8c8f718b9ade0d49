string FOUND=found
# No longer tracked, which does not prove that the person has left.
string LOST=lost
string ACTIVITY_CHANGED=activity_changed
string FELL=fell
string WAVING_FOR_HELP=waving_for_help

std_msgs/Header header
bool simulated
string kind
uint32 id
geometry_msgs/Point position
string activity
