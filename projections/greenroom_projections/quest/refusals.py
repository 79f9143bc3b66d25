"""What each of Quest's own refusal codes means."""

REFUSALS = {
    "key_not_dealt": "An objective is one of the two Keys in the hand.",
    "not_enough_fate": "The bid is more than the seat's Fate.",
    "no_such_key": "There is no such Key.",
    "no_such_ability": "There is no such Ability.",
    "key_barred": "That Key can't be attacked this turn.",
    "pair_barred": "A secondary attacks a Key of another pair.",
    "hero_not_allowed": "That seat can't take the hero's part.",
    "die_not_paid_for": "The runner-up's bid does not buy that die.",
}
