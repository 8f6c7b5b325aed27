"""The papers' experiments, rerun.

A grid (grids.py) varies a few factors, and a cell is one value of each. experiments.py trains and
scores the cells, results.py keeps a row for each, and the rest turns those into a report.
"""
