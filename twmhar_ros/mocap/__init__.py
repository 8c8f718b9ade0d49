"""Motion capture matched to radar frames."""
