"""Recipes, batching and the Trainer."""
