"""Which row of the user's authority lists a name is."""
