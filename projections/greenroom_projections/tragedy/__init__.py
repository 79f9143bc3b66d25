"""Tragedy as it is seen, explained and played by bots."""
