"""The papers' experiments: their grids, run cell by cell, and the reports on them."""
