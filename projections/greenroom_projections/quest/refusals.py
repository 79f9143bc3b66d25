"""Quest's own refusal codes, each in a sentence for a player."""

REFUSALS = {
    "key_not_dealt": "Your objective must be one of the two Keys that you were dealt.",
    "not_enough_fate": "You don't have enough Fate to bid that much.",
    "no_such_key": "There is no such Key.",
    "no_such_ability": "There is no such Ability.",
    "key_barred": "That Key can't be attacked this turn.",
    "pair_barred": "A secondary attack must be on a Key of another pair.",
    "hero_not_allowed": "That player can't take the hero's part.",
    "die_not_paid_for": "Your bid does not pay for that die.",
}
