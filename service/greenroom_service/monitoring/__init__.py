"""What an operator sees of a running server: its counters and its log."""
