"""What a text says of people's lives: their names, homes, kin, posts and deaths."""
