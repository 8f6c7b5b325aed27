"""A small student, taught by a trained tagger."""
