"""What must hold of every game. `greenroom conform` runs it, with no server."""
