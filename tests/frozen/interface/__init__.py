"""What programs rely on: how to describe each part, and what would break it."""
