"""The patterns and word lists that label training text for the bundled model."""
