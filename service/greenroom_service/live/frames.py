"""One stream's place in the log, and the server-sent events that move it on."""

from collections.abc import Callable

from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import By
from greenroom_service.live.audience import Audience
from greenroom_service.live.pages import Cursor, Diverged
from greenroom_service.live.views import Held, Views

# Its id is past the end of any log, so a browser that reconnects by itself is refused.
DIVERGED = b"id: %d\nevent: log_diverged\ndata: {}\n\n" % (2**53 - 1)


class Follower:
    __slots__ = ("_heartbeat", "_held", "_patch", "_state", "_view", "_words", "after", "audience")

    def __init__(self, audience: Audience, after: Cursor, extras: frozenset[str]) -> None:
        self.audience = audience
        self.after = after
        self._words, self._patch = "words" in extras, "patch" in extras
        self._view = self._patch or "view" in extras
        self._held: Held | None = None  # the last view that was sent, if the next is a patch
        self._heartbeat = "heartbeat" in extras
        self._state: AnyState | None = None  # at `after`, while it catches up with words

    def push(self, by: By, push: Callable[[bytes], bool]) -> bool:
        """Send the newest entry. Raises `KeyError` if anything would have to be fetched."""
        entry, end = self.audience.entry(by, self.after, self._words)
        if end.position != self.audience.game.state.position:
            return False
        news, held = self._news(self.audience.views(), by) if self._view else (b"", None)
        sent = push(_frame(end.position, entry, news))
        if sent:
            self.after, self._held = end, held
        return sent

    async def next_frames(self, by: By) -> bytes:
        """The entries that follow, or a heartbeat if there are none."""
        head, after = self.audience.game.state, self.after
        if after.position >= head.position:
            if after.hash != head.hash:
                raise Diverged
            if self._heartbeat:
                return b'event: heartbeat\ndata: {"position":%d}\n\n' % after.position
            return b": heartbeat\n\n"
        page = await self.audience.page(by, after, head.position, self._words, self._state)
        caught_up = page.end.position == head.position
        news = b""
        if caught_up and self._view:
            news, self._held = self._news(await self.audience.views_at(head, by), by)
        self.after, self._state = page.end, None if caught_up else page.state
        return b"".join(
            _frame(position, entry, news if position == head.position else b"")
            for position, entry in enumerate(page.entries, after.position + 1)
        )

    def _news(self, views: Views, by: By) -> tuple[bytes, Held | None]:
        """The field that brings the client's view up to date, and what it will then hold."""
        held = views.held(by) if self._patch else None
        if held and self._held:
            return b'"patch":' + views.patch(self._held, held), held
        return b'"view":' + views.whole(by), held


def _frame(position: int, entry: bytes, field: bytes) -> bytes:
    if not field:
        return b"id: %d\ndata: %b\n\n" % (position, entry)
    return b"id: %d\ndata: %b,%b}\n\n" % (position, entry[:-1], field)
