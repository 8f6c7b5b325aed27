"""Texts and their spans, editions and the map back to their source, passages and entity types."""
