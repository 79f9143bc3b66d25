"""A game told as a story, in Markdown. It is made from public events alone."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from greenroom_events.game import events as e
from greenroom_events.game.play import AnyGame
from greenroom_events.log.entry import By
from greenroom_events.records import Record, blank
from greenroom_projections.contract import AnyPresenter, Line
from greenroom_projections.game.texts import quotable, timestamp
from greenroom_projections.story.markdown import inline, quotation
from greenroom_projections.story.telling import Told, player_name, preface, tell


def transcript(presenter: AnyPresenter, records: Sequence[Record], words: Mapping[int, str]) -> str:
    state = blank(presenter.ruleset, records[0].entry.events[0])
    story = _Story(words)
    for record in records:
        if first := preface(state, record, words):
            story.mention(first)
        told, state = tell(presenter, state, record, (), words)
        if any(isinstance(one.event, e.GameEnded) for one in told):
            told.sort(key=_is_epilogue)
        for one in told:
            story.add(one, record.entry.by, state.game)

    game, name = state.game, presenter.ruleset.title
    title = f"A game of {name}" if game.title is None else quotable(words, game.title)
    blocks = [f"# {inline(title)}", f"*{name}, begun on {timestamp(records[0].entry.at)[:10]}.*"]
    if game.created.script is not None:
        blocks.append("**This is a sandbox game: its dice were scripted.**")
    if cast := sorted(story.cast, key=lambda joined: joined.seat):
        names = [
            f"- {inline(quotable(words, joined.name))} (seat {joined.seat})" for joined in cast
        ]
        blocks += ["## Cast", "\n".join(names)]
    for mechanics, run in groupby(story.passages(), key=lambda passage: passage[0]):
        texts = [text for _, text in run]
        blocks += [f"*{inline(' '.join(texts))}*"] if mechanics else texts
    if untold := sum(scene.narration is None for scene in game.scenes):
        blocks.append(f"*Scenes still to be told: {untold}.*")
    if game.status != "ended":
        blocks.append("*The story is not over yet.*")
    return "\n\n".join(blocks) + "\n"


class _Story:
    """Gathered first and written afterwards, because a scene may be told long after its turn."""

    def __init__(self, words: Mapping[int, str]) -> None:
        self.cast: list[e.PlayerJoined] = []
        self._words = words
        self._beats: list[Told | str] = []  # a string is narration, already in Markdown
        self._scenes: dict[int, str] = {}

    def mention(self, line: Line) -> None:
        self._beats.append(Told(e.SharedEvent(), line))

    def add(self, told: Told, by: By | None, game: AnyGame) -> None:
        event, beats = told.event, self._beats
        if isinstance(event, e.Narrated):
            self._narrate(event, by, game)
            return
        if isinstance(event, e.PlayerJoined):
            self.cast.append(event)
        elif isinstance(event, e.PlayerLeft) and game.status == "lobby":
            self.cast = [joined for joined in self.cast if joined.seat != event.seat]
        elif game.status == "lobby" and not isinstance(event, e.SharedEvent):
            # An amended set-up replaces the one before it.
            beats[:] = [b for b in beats if isinstance(b, str) or type(b.event) is not type(event)]
        if _is_mentioned(told.line) or told.line.heading or isinstance(event, e.SceneOwed):
            beats.append(told)

    def passages(self) -> Iterator[tuple[bool, str]]:
        """Blocks of Markdown, and between them mechanics (marked true), which are still plain."""
        section = None
        for beat in self._beats:
            heading = (beat.line.heading if isinstance(beat, Told) else None) or section
            if heading is None or heading != section:
                section = heading or "Prologue"
                yield False, f"## {inline(section)}"
            if isinstance(beat, str):
                yield False, beat
            elif isinstance(beat.event, e.SceneOwed) and beat.event.scene in self._scenes:
                yield False, self._scenes[beat.event.scene]
            elif _is_mentioned(beat.line):
                yield True, beat.line.text

    def _narrate(self, event: e.Narrated, by: By | None, game: AnyGame) -> None:
        if event.seat is not None:
            speaker = player_name(game, self._words, event.seat)
        else:
            speaker = "Someone at the table" if by is None else f"The {by.role}"
        if event.scene is None:
            self._beats.append(quotation(speaker, self._words[event.narration]))
        else:
            speaker += f" ({game.scenes[event.scene].kind} scene)"
            self._scenes[event.scene] = quotation(speaker, self._words[event.narration])


def _is_mentioned(line: Line) -> bool:
    return bool(line.text) and (line.kind != "notice" or line.in_story)


def _is_epilogue(told: Told) -> bool:
    """Owed just before the game ends, but read after."""
    return isinstance(told.event, e.SceneOwed) and told.event.cause is None
