"""Sees people through walls with a MIMO radar."""
