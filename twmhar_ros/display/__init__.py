"""Results and heatmaps for people to look at."""
