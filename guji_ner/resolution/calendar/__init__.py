"""Reigns and lunar months, and the mending of their tables."""
