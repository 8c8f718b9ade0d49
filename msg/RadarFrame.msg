# One sweep of every channel. The stamp is the end of the sweep.
std_msgs/Header header
bool simulated

# Counts the radar's frames, so a gap means that frames were lost.
uint64 sequence

uint32 transmitters
uint32 receivers
uint32 samples
# [transmitters, receivers, samples, I and Q], in any scale. Q is 0 for real samples.
float32[] iq
