"""Many books in one SQLite file.

database.py opens the file, store.py adds books to it, and search.py finds names in them.
likeness.py tells whether two texts are one book, and copies.py which copy of it to keep.
"""
