"""From heatmaps to tracked people and an honest status."""
