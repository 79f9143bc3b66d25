"""A log in words: one entry explained, or a whole game told."""
