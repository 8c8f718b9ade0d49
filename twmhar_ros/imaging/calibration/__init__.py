"""Finds what the hardware and the wall add to an echo: from a reflector, a walk, or near echoes."""
