"""Quest: bid Fate for the right to narrate, and steer the story towards a secret Key."""
