"""Bots for Tragedy. They decide from a seat's view alone."""
