"""Motion, bodies, rooms and their echoes."""
