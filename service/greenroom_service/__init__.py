"""All the I/O: Redis, HTTP, workers, the clock, the command line and the web page."""
