"""Putting text into Markdown so that it stays text, in CommonMark and in its common dialects."""

import re

from greenroom_projections.game.direction import isolated

_MARKUP = re.compile(
    r"""
      (?P<kept>\[erased\](?![(:]))  # with no address after it, this is no link
    | [][\\`*_~^$|<>{}&\#@]
    | ^[-+:=] | =(?==) | (?<==)=    # a list, a rule, a definition or a highlight
    | [.:](?=[\w/]) | (?<=/)/       # part of a bare address, which many renderers would link
    """,
    re.VERBOSE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])")


def inline(text: str) -> str:
    """One line, with nothing in it that a renderer would act on."""
    escaped = _MARKUP.sub(lambda mark: mark["kept"] or f"\\{mark[0]}", " ".join(text.split()))
    return _NUMBERED.sub(r"\1\\\2", escaped)


def quotation(speaker: str, text: str) -> str:
    """A block quote, so that no line of one player's text can pass for another's."""
    lines = "\n".join(inline(isolated(line)) for line in text.splitlines()).strip()
    paragraphs = [part.replace("\n", "\\\n> ") for part in re.split(r"\n{2,}", lines)]
    return f"> **{inline(speaker)}:** " + "\n>\n> ".join(paragraphs)
