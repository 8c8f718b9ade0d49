"""Texas Instruments' mmWave radars, as the DCA1000 card records them."""
