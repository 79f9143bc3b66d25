"""A webhook's body. It may end up on a lock screen, so it has no name, narration or secret."""

from msgspec import UNSET, UnsetType

from greenroom_events.log.messages import Value
from greenroom_events.log.values import Instant
from greenroom_service.redis.client import Redis
from greenroom_service.store.keys import GameKeys, Partitions
from greenroom_service.webhooks.notices import Notice


class WebhookData(Value):
    """A field that does not apply is null, as is `user` for a guest and after erasure.

    `how` comes only with `game.seat_vacated`.
    """

    game: str
    ruleset: str
    position: int | None
    prompt: int | None
    phase: str | None
    deadline: Instant | None
    seat: int | None
    user: str | None
    timed_out: tuple[int, ...] | None
    reason: str | None
    winners: tuple[int, ...] | None
    how: str | UnsetType = UNSET


class WebhookMessage(Value):
    """What is posted to an app's endpoint. Ignore a `type` that you don't know."""

    type: str
    timestamp: Instant
    data: WebhookData


async def message(redis: Redis, partitions: Partitions, notice: Notice) -> WebhookMessage:
    """The user's id is looked up each time, so that erasure reaches retries and the log."""
    user = None
    if notice.player is not None:
        users = GameKeys(notice.game, partitions).users
        user = await redis.call("HGET", users, notice.player)
    data = WebhookData(
        notice.game,
        notice.ruleset,
        notice.position,
        notice.prompt,
        notice.phase,
        None if notice.deadline is None else Instant(notice.deadline),
        notice.seat,
        user.decode() if user else None,
        notice.timed_out,
        notice.reason,
        notice.winners,
        notice.how or UNSET,
    )
    return WebhookMessage(notice.type, Instant(notice.at), data)
