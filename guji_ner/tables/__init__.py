"""Mentions for other programs: spreadsheets, networks and maps."""
