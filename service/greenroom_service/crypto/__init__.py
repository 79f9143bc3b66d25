"""What is derived from the server's secret, and what the server signs with it."""
