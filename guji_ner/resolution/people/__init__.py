"""Telling which mentions are one person, and who that is."""
