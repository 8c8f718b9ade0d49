"""Finds people in echoes and heatmaps, and tells them from their ghosts."""
