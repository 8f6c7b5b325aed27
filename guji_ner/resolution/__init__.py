"""From mentions to people, dates and places. Nothing here needs a model."""
