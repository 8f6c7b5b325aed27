"""Users' name lists and authority lists: reading them, and matching them in a text."""
