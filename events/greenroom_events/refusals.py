"""The ways in which a command can be turned down. None of them changes anything."""


class Refused(Exception):
    """Well formed, but the game does not allow it now.

    `message` is one sentence for a player, where it can say more than the code's usual one.
    """

    def __init__(
        self, code: str, detail: str, rule: str | None = None, message: str | None = None
    ) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.rule = rule
        self.message = message


class Forbidden(Refused):
    """Not something that this role may do."""

    def __init__(self, detail: str, code: str = "forbidden", message: str | None = None) -> None:
        super().__init__(code, detail, message=message)


class Malformed(Refused):
    """Wrong whatever the state of the game. The detail never quotes a player's text."""

    def __init__(
        self,
        field: str | None,
        detail: str,
        code: str = "invalid_request",
        message: str | None = None,
    ) -> None:
        super().__init__(code, detail, message=message)
        self.field = field


class UnknownRules(Exception):
    """A game is played under rules that are not installed here. Nothing is wrong with the game."""

    def __init__(self, ruleset: str, version: int) -> None:
        super().__init__(f"Version {version} of the rules of {ruleset[:60]!r} is not installed.")
        self.ruleset = ruleset
        self.version = version
