"""The radar's description, its recordings and its live sources."""
