"""Work on many files: where each result goes, sharing among processes, and resuming."""
