"""The rules of Tragedy, a file for each part of a turn. docs/tragedy.md gives their ids."""
