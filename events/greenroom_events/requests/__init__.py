"""Reading what clients send, and turning it into commands that hold no text."""
