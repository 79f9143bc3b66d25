"""Where released callers of `Games.submit` import its types from. They live in `drafts`."""

from greenroom_service.store.drafts import Draft, Drafter, KeyReused, Outcome, fixed

__all__ = ["Draft", "Drafter", "KeyReused", "Outcome", "fixed"]
