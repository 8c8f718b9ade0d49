"""Reads the files that radars' own tools write: one module for each maker."""
