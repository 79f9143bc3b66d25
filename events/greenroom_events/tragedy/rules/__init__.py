"""The rules of Tragedy, a file for each part of a turn. docs/playing/tragedy.md gives their ids."""
