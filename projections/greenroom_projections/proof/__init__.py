"""Exporting a game, and checking an export without trusting the server that made it."""
