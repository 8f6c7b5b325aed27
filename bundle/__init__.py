"""The recipe of the bundled model. docs/bundled-model.md explains it."""
