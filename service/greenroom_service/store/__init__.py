"""Games in Redis: the log, what is kept beside it, and the one way to append."""
