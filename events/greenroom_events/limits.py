"""Limits that the rules enforce."""

NAME_LENGTH = 200
NARRATION_LENGTH = 8_000
TIMER_SECONDS = 30 * 24 * 3600
NOTICE_SECONDS = 24 * 3600  # unless the terms say otherwise
RESERVE_SECONDS = 60 * 24 * 3600
SCRIPT_FACES = 2_000

# Past these, only what brings the game to its end, or erases text, is accepted.
ENTRIES = 50_000
TEXT_LENGTH = 8_000_000
# What the authors divide among them: characters, and entries that don't move the game on.
SHARED_ENTRIES = 40_000
SHARED_TEXT_LENGTH = 7_000_000
# A table that only ever passes would otherwise grow its log for ever.
LAST_ENTRY = 100_000
# An arbiter has more room, so that a full game can still be ruled on.
ARBITER_ENTRIES = 101_000
ARBITER_TEXT_LENGTH = 16_000_000

SEATS = 12  # in any game
PLAYERS = 200  # over a game's life, counting those who left and their substitutes
PAUSES_PER_PROMPT = 3
# The longest pause among strangers, unless their terms name another.
LIVE_PAUSE_SECONDS = 15 * 60
SLOW_PAUSE_SECONDS = 2 * 24 * 3600
RESUME_MILLISECONDS = 10_000
MISSES_WHEN_ABSENT = 2
