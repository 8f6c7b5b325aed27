"""Many books in one SQLite file: store.py adds them, and search.py finds names in them."""
