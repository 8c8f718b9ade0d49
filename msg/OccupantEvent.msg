string FOUND=found
# No longer tracked, which does not prove that the person has left.
string LOST=lost
string ACTIVITY_CHANGED=activity_changed
string FELL=fell
string WAVING_FOR_HELP=waving_for_help
# The radar has stopped seeing them move or breathe, which never means that they do not.
string SIGN_OF_LIFE_LOST=sign_of_life_lost
string SIGN_OF_LIFE_REGAINED=sign_of_life_regained

std_msgs/Header header
bool simulated
string kind
uint32 id
geometry_msgs/Point position
string activity
