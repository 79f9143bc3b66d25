"""Standing orders: what a player has said, in secret, to do for them in a phase."""
