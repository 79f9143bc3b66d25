"""Orders as a client writes them."""

DEFAULT, AGREE = {"do": "default"}, {"do": "agree"}
PREPARED = "The bridge gives way."


def once(type, **fields):
    return {"do": "once", "command": {"type": type, **fields}}


def outbid(up_to):
    return {"do": "outbid", "up_to": up_to}


def pass_unless(within):
    return {"do": "pass_unless", "within": within}


MANOEUVRE = once("manoeuvre", key=2, ability=1, narration=PREPARED)
