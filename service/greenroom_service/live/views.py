"""Every listener's view of one state. What they have in common is built and encoded once."""

from typing import Any, NamedTuple

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import By
from greenroom_projections.game.patches import PatchOperation, patch
from greenroom_projections.game.texts import Lexicon
from greenroom_projections.game.view import OwnPart, View, common_part, own_part, with_own_part
from greenroom_service.store.game import StoredGame


class Held(NamedTuple):
    """The view that a client holds, as JSON in two parts."""

    common: bytes
    own: bytes


class Views:
    """Its methods raise `KeyError` for a text that `words` lacks."""

    __slots__ = ("_common", "_game", "_own", "_patches", "_plain", "_whole", "state", "words")

    def __init__(self, game: StoredGame, state: AnyState, words: Lexicon) -> None:
        self.state = state
        self.words = words
        self._game = game
        self._common: View | None = None  # with its bulk encoded
        self._plain = b""  # the same, as JSON
        self._own: dict[By, OwnPart] = {}
        self._whole: dict[By, bytes] = {}
        self._patches: dict[bytes, list[PatchOperation]] = {}  # from each earlier common part

    def whole(self, by: By) -> bytes:
        if (encoded := self._whole.get(by)) is None:
            seen = with_own_part(self._common or self._encode_common(), self.own(by))
            encoded = self._whole[by] = self.words.render(seen)
        return encoded

    def held(self, by: By) -> Held:
        if not self._plain:
            self._plain = self.words.render(common_part(self._game.presenter, self.state))
        return Held(self._plain, self.words.render(self.own(by)))

    def patch(self, old: Held, new: Held) -> bytes:
        if (common := self._patches.get(old.common)) is None:
            common = self._patches[old.common] = patch(old.common, new.common)
        return msgspec.json.encode(common + patch(old.own, new.own))

    def own(self, by: By) -> OwnPart:
        if (own := self._own.get(by)) is None:
            game, state = self._game, self.state
            own = self._own[by] = own_part(game.presenter, state, by, game.out_of_pauses(by, state))
        return own

    def _encode_common(self) -> View:
        seen, render = common_part(self._game.presenter, self.state), self.words.render
        bulk: dict[str, Any] = {
            "seats": Raw(render(seen.seats)),
            "options": Raw(render(seen.options)),
            "timers": Raw(render(seen.timers)),
            "prompt": Raw(render(seen.prompt)),
            "table": Raw(render(seen.table)),
        }
        self._common = replace(seen, **bulk)
        return self._common
