"""A world as its people would see it, read from the records in its trace."""
