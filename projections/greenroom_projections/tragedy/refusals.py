"""Tragedy's own refusal codes, each in a sentence for a player."""

REFUSALS = {
    "no_such_cause": "Your character has no such Cause.",
    "cause_not_open": "That Cause is not open.",
    "cause_settled": "That Cause is happy or gone.",
    "not_enough_dice": "That Cause has too few dice.",
    "same_cause": "A Sacrifice moves dice to a different Cause.",
    "sacrifice_limit": "You have made all the Sacrifices that a turn allows.",
    "life_die_bound": "A Life die can't be moved.",
    "no_life": "Your character has no Life token left.",
    "no_such_memory": "There is no such memory.",
    "memory_used": "That memory has been used.",
    "already_gave": "A helper gives only once a turn.",
    "empty_gift": "Aid needs at least one die.",
    "nothing_to_place": "Give some dice before you place them.",
    "dice_unplaced": "Aid that has been rolled must be placed.",
    "wrong_dice_count": "Place every one of the dice, and no more.",
    "cannot_invalidate_now": "A Cause can't be given up at this point of the turn.",
    "character_dead": "Your character is dead.",
}
