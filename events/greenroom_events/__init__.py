"""The rules and the log, as pure functions: time, chance and text are passed in."""
