"""What text looks like, by Unicode's own properties and its table of look-alikes (UTS #39)."""

import unicodedata
from functools import cache
from importlib.resources import files

import msgspec
import regex

# The last two are symbols to Unicode, but are drawn as nothing.
_UNSEEN = (
    r"\p{White_Space}\p{Control}\p{Format}\p{Default_Ignorable_Code_Point}"
    r"\N{BRAILLE PATTERN BLANK}\N{MUSICAL SYMBOL NULL NOTEHEAD}"
)
_VISIBLE = regex.compile(f"[^{_UNSEEN}]")
# Tags can be seen only in the flags of England, Scotland and Wales, which the group keeps.
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{land}\x7f")
    for land in ("eng", "sct", "wls")
)
_INVISIBLE = regex.compile(f"(\N{WAVING BLACK FLAG}(?:{_FLAGS}))|[{_UNSEEN}]")
_CONTROL = regex.compile(r"[^\P{Control}\t\n]")

# Embeddings, overrides and isolates, each with what ends it (UAX #9).
_CLOSERS = dict.fromkeys("\u202a\u202b\u202d\u202e", "\u202c")
_CLOSERS |= dict.fromkeys("\u2066\u2067\u2068", "\u2069")
_DIRECTION = regex.compile(f"[{''.join([*_CLOSERS, *_CLOSERS.values()])}]")
_PARAGRAPH = regex.compile(r"\P{Bidi_Class=Paragraph_Separator}+")


class _Homoglyph(msgspec.Struct):
    c: str


def one_line(typed: str) -> str:
    """A name as it is kept. An override could spell another name backwards, so none stays."""
    return " ".join(_CONTROL.sub(" ", _DIRECTION.sub("", typed)).split())


def lines(typed: str) -> str:
    """A narration as it is kept. A change of direction stays only if it ends in its paragraph."""
    text = _CONTROL.sub(" ", typed.replace("\r\n", "\n").replace("\r", "\n"))
    if _DIRECTION.search(text):
        text = _PARAGRAPH.sub(lambda paragraph: _paired(paragraph[0]), text)
    return text.strip()


def is_blank(text: str) -> bool:
    return not _VISIBLE.search(text)


def name_key(name: str) -> str:
    """Equal for names that differ only in case, Unicode form or what can't be seen."""
    return _seen(_seen(name).casefold())


def looks(name: str) -> set[tuple[str, str]]:
    """Two names that share one of these could be taken for each other.

    They are kept apart because `I` is like both `i` and `l`, which are not like each other.
    """
    return {("in any case", _skeleton(name_key(name))), ("as written", _skeleton(_seen(name)))}


def _seen(name: str) -> str:
    words = unicodedata.normalize("NFKC", name).replace("\N{BRAILLE PATTERN BLANK}", " ").split()
    seen = " ".join(filter(None, (_INVISIBLE.sub(r"\1", word) for word in words)))
    return unicodedata.normalize("NFKC", seen)


def _skeleton(name: str) -> str:
    return unicodedata.normalize("NFD", name).translate(_prototypes())


@cache
def _prototypes() -> dict[int, str]:
    """Each character's least look-alike. Only single ones count, so Arnie may sit with Amie."""
    table = files("confusable_homoglyphs").joinpath("confusables.json").read_text("utf-8")
    # It marks off each right-to-left character, and joins a group's members only to its chief.
    groups = msgspec.json.decode(table.replace("\\u200e", ""), type=dict[str, list[_Homoglyph]])
    least: dict[int, str] = {}
    for chief, members in sorted(groups.items(), key=lambda group: len(group[1])):
        alike = [one for one in (chief, *(member.c for member in members)) if len(one) == 1]
        least |= dict.fromkeys(map(ord, alike), min(alike, default=""))
    return least


def _paired(paragraph: str) -> str:
    kept, opened = list(paragraph), list[int]()
    for found in _DIRECTION.finditer(paragraph):
        if found[0] in _CLOSERS:
            opened.append(found.start())
        elif opened and _CLOSERS[paragraph[opened[-1]]] == found[0]:
            opened.pop()
        else:
            kept[found.start()] = ""
    for place in opened:
        kept[place] = ""
    return "".join(kept)
