"""How Quest is seen, explained and played by bots."""
