"""The playtest lab: bots play the real rules with no server, and the games are counted."""
