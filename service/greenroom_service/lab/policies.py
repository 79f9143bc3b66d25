"""Finding a policy by its name: one of the game's, or a designer's own as `module:function`."""

from pkgutil import resolve_name

from greenroom_events.refusals import Malformed
from greenroom_projections.contract import AnyPresenter, Policy


class PolicyFailed(Exception):
    """A policy raised an error, or made a move that the rules refuse."""


def policies(presenter: AnyPresenter) -> dict[str, Policy]:
    return {**presenter.policies, **presenter.baselines}


def find_policy(presenter: AnyPresenter, name: str) -> Policy:
    known = policies(presenter)
    if name in known:
        return known[name]
    if ":" not in name:
        choices = f"Choose from {', '.join(known)}. Or give your own, as module:function."
        raise Malformed("policy", f"There is no policy {name!r}. {choices}")
    try:
        policy: Policy = resolve_name(name)
    except Exception as error:
        raise Malformed("policy", f"The policy {name!r} can't be loaded: {error!r}.") from None
    if not callable(policy):
        raise Malformed("policy", f"The policy {name!r} is not a function.")
    return policy
