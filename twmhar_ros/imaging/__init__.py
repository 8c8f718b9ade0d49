"""From raw sweeps to heatmaps."""
