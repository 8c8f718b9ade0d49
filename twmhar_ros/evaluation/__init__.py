"""Scenes whose truth is known, and scores against it."""
