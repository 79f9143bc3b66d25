"""What each of Tragedy's own refusal codes means."""

REFUSALS = {
    "no_such_cause": "The character has no such Cause.",
    "cause_not_open": "That Cause is not open.",
    "cause_settled": "That Cause is happy or gone.",
    "not_enough_dice": "That Cause has too few dice.",
    "same_cause": "A Sacrifice moves dice to a different Cause.",
    "sacrifice_limit": "The turn has had all its Sacrifices.",
    "life_die_bound": "A Life die can't be moved.",
    "no_life": "The character has no Life token left.",
    "no_such_memory": "There is no such memory.",
    "memory_used": "That memory has been used.",
    "already_gave": "A helper gives only once a turn.",
    "empty_gift": "Aid needs at least one die.",
    "nothing_to_place": "`aid` comes before `place_aid`.",
    "dice_unplaced": "Aid that has been rolled must be placed.",
    "wrong_dice_count": "The command must place exactly the dice in hand.",
    "cannot_invalidate_now": "A Cause can't be given up at this point of the turn.",
    "character_dead": "The character is dead.",
}
