"""What people read: the page, a notebook cell, the terminal and tables."""
