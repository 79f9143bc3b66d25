"""The warnings in `legal`, and the explanations."""

from tests.tragedy.stage import HIGH, LOW, Stage, after_a_death


def said(game):
    return [(line.text, line.rule) for line in game.lines()]


def test_a_sacrifice_names_the_amount_that_brings_tragedy():
    game = Stage()
    game.send(0, "spend_life", cause=1)
    game.sacrifice(2, 0, 3)
    assert game.offer(0, "sacrifice")["from_causes"] == [
        {"cause": 0, "min": 1, "max": 6, "tragedy_at": 6, "to_causes": [1]},
        {"cause": 1, "min": 1, "max": 3, "tragedy_at": None, "to_causes": [0]},
    ]


def test_the_last_life_token_is_marked():
    game = Stage(life=2)
    assert game.offer(0, "spend_life") == {"causes": [0, 1, 2], "brings_death": False}
    game.send(0, "spend_life", cause=0)
    assert game.offer(0, "spend_life")["brings_death"]


def test_aid_names_the_amounts_that_bring_tragedy():
    game = Stage()
    game.invalidate(1, 0)
    game.roll(LOW, LOW, LOW)
    take = [{"cause": cause, "max": 3, "tragedy_at": 3} for cause in (1, 2)]
    assert game.offer(1, "aid") == {"take": take, "min": 1, "max": 6}


def test_a_discard_is_marked_only_if_no_freed_dice_could_save_the_cause():
    for happiness_at, marked in ((4, [0]), (1, [])):
        game = Stage(happiness_at=happiness_at)
        game.sacrifice(0, 1, 2)
        game.turn([2], [3] * 5, LOW)
        assert game.offer(0, "discard") == {"causes": [0, 1, 2], "brings_tragedy": marked}


def test_a_redistribution_names_the_causes_that_need_a_die():
    game = Stage(happiness_at=1)
    game.turn(HIGH, LOW, [1, 1, 1])
    assert game.offer(0, "redistribute") == {"dice": 3, "causes": [1, 2], "needs_dice": [2]}


def test_an_invalidation_is_marked_unless_the_cause_is_tragic_already():
    game = Stage()
    game.sacrifice(0, 1, 3)
    assert game.offer(0, "invalidate") == {"causes": [0, 1, 2], "brings_tragedy": [1, 2]}


def test_a_roll_is_explained_die_by_die():
    game = after_a_death()
    game.send(1, "remember", memory=1, cause=0)
    assert said(game) == [
        (
            "Ophelia remembers Hamlet and the Consolation in “Love”, so “Revenge” rolls one more "
            "die this turn.",
            "T6",
        )
    ]
    game.send(1, "spend_life", cause=0)
    game.sacrifice(2, 1, 2)
    game.roll([2, 3, 4, 5], [1, 2, 2, 2, 2], [3])
    (line,) = game.lines()
    assert line.text == (
        "Ophelia rolls 2 + 3 + 4 + 6 (Life) + 5 (memory) = 20 for “Revenge”, "
        "1 + 2 + 2 + 2 + 2 = 9 for “Love” and 3 for “Duty”."
    )
    assert line.dice == tuple((6, face) for face in (2, 3, 4, 5, 1, 2, 2, 2, 2, 3))


def test_an_outcome_is_explained_rule_by_rule():
    game = Stage(happiness_at=1, life=1)
    game.send(0, "spend_life", cause=2)
    game.sacrifice(1, 0, 3)
    assert said(game) == [
        ("Hamlet sacrifices 3 dice from “Love” to “Revenge”.", "T4"),
        ("“Love” has no dice left, and Hamlet suffers Tragedy in it.", "T16"),
    ]
    game.roll([1, 1, 2, 2, 2, 2], [], LOW)
    game.give(1, {0: 1}, [5])
    assert said(game) == [("Ophelia takes 1 die from “Revenge” to aid Hamlet, and rolls 5.", "T9")]
    game.send(1, "place_aid", causes=[0])
    assert said(game) == [
        ("For Hamlet, Ophelia adds 5 to “Revenge” (now 15).", "T9"),
        ("“Revenge” sums to 15 and needed 15, so Hamlet gains a Consolation in it: 1 of 1.", "T11"),
        ("Hamlet finds Happiness in “Revenge”.", "T13"),
        ("Every 1 is discarded, so Hamlet loses 2 dice from “Revenge”.", "T12"),
        ("Happiness frees 5 dice from “Revenge”, and Hamlet gives 5 dice to “Duty”.", "T14"),
        ("Hamlet dies for “Duty”, and leaves 1 memory. Death takes 9 dice from “Duty”.", "T18"),
        ("Turn 2 passes to Ophelia.", "T3"),
    ]
    assert game.lines()[-1].heading == "Turn 2: Ophelia"
