"""Entities in colour: a page, a notebook cell and a terminal, with the same colours."""
