"""Files that were saved again, edited, damaged, or never were exports."""

import json
import random
import re
import unicodedata

import pytest

from greenroom_projections.proof import reading
from greenroom_projections.proof.verify import verify
from tests.proof.forgery import Forgery, assert_caught
from tests.proof.games import one_scene, under_way
from tests.support.exports import exported

ENDED = exported(one_scene(ended=True))


def reordered(value):
    if isinstance(value, dict):
        return {key: reordered(value[key]) for key in reversed(value)}
    return [reordered(item) for item in value] if isinstance(value, list) else value


def indented(data):
    return json.dumps(data, indent=4, ensure_ascii=False)


@pytest.mark.parametrize(
    "save",
    [
        lambda data: indented(data).encode(),
        lambda data: json.dumps(reordered(data)).encode(),
        lambda data: (indented(data) + "\n").replace("\n", "\r\n").encode(),
        lambda data: indented(data).encode("utf-8-sig"),
        lambda data: indented(data).encode("utf-16"),
        lambda data: indented(data).encode("utf-16-be"),
        lambda data: re.sub(r'(": \d+)([,}])', r"\1.0\2", json.dumps(data)).encode(),
        lambda data: json.dumps(data | {"saved_by": "a note"}).encode(),
        lambda data: unicodedata.normalize("NFD", indented(data)).encode(),
    ],
    ids=["indent", "order", "crlf", "bom", "powershell", "utf-16-be", "floats", "note", "nfd"],
)
def test_a_file_saved_again_verifies_the_same(save):
    original = exported(under_way("quest"), 0)
    assert "🎭".encode() in original and verify(original).sound
    assert verify(save(json.loads(original))) == verify(original)


def edited(change):
    document = json.loads(ENDED)
    change(document)
    return verify(json.dumps(document).encode())


@pytest.mark.parametrize(
    ("change", "position", "words"),
    [
        (lambda d: d["entries"][13]["public"]["events"][0].update(value=20), 14, "hash does not"),
        (lambda d: d["entries"].pop(5), 6, "hash does not match"),
        (lambda d: d["entries"].pop(), 16, "signed 16 entries, but the file has 15"),
        (lambda d: d["texts"][3].update(text="A calm falls."), 11, "Text 3 is not the one"),
        (lambda d: d["texts"].pop(3), 11, "Text 3 is missing, and no entry erases it"),
        (lambda d: d["texts"].append(d["texts"][0] | {"id": 9}), None, "belongs to no entry"),
        (lambda d: d["texts"].insert(0, d["texts"][0] | {"text": "X"}), None, "the same id"),
        (lambda d: d["entries"][7]["secrets"][0]["part"]["event"].update(amount=9), 8, "part 0"),
        (lambda d: d["entries"][3]["secrets"].pop(), 4, "seats in `secrets_of`"),
        (lambda d: d["entries"][3]["secrets"].reverse(), 4, "out of order"),
        (lambda d: d.update(game="another"), 1, "`game`"),
        (lambda d: d.update(keys=[]), None, "a key that it does not list"),
    ],
)
def test_an_edit_is_named(change, position, words):
    assert_caught(edited(change), position, words)


def test_a_texts_first_letter_cannot_be_moved_into_its_salt():
    def shift(document):
        text = document["texts"][3]
        text.update(salt=text["salt"] + text["text"][0].encode().hex(), text=text["text"][1:])

    assert_caught(edited(shift), 11, "32 lower-case hex digits")


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (b"", "empty"),
        (ENDED[:-200], "cut short"),
        (ENDED.decode().encode("utf-16")[:-1], "cut short"),
        (b"<html>502 Bad Gateway</html>", "not JSON"),
        (b"\x89PNG\r\n\x1a\n", "not text"),
        (b"[1, 2]", "not a Greenroom export"),
        (b'{"code": "invalid_token", "detail": "..."}', "the API's error invalid_token"),
        (b"[" * 100_000, "far too large"),
        (b"9" * 5000, "far too large"),
        (ENDED.replace(b'"format":1', b'"format":2', 1), "in format 2"),
        (ENDED.replace(b'"ruleset":"quest"', b'"ruleset":"chess"', 1), "chess, which is unknown"),
        (ENDED.replace(b'"head"', b'"tail"'), "missing required field `head`"),
        (ENDED.replace(b'"value":', b'"value":20,"value":', 1), "same key twice"),
        (ENDED.replace(b"A storm", b"\\ud800"), "not a whole export"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(document, words):
    verdict = verify(document)
    assert verdict.outcome == "unreadable"
    assert words in verdict.reason


def test_an_oversized_file_is_refused_unread(monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", len(ENDED))
    assert verify(ENDED).sound
    assert "larger than" in verify(ENDED + b" ").reason


@pytest.mark.parametrize(("field", "words"), [("rules_version", "version 99"), ("format", "99")])
def test_a_log_from_a_later_version_is_not_called_dishonest(field, words):
    lie = Forgery(one_scene())
    lie.entry(1)["events"][0][field] = 99
    verdict = verify(lie.signed())
    assert verdict.outcome == "unreadable"
    assert words in verdict.reason and "newer Greenroom" in verdict.reason


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


JUNK = [None, True, -1, 7, 10**30, 0.5, "", "zz", [], [[]], {}, {"type": "roll"}]


def each_spoiled(data, whim):
    """Spoils each value in turn, and puts it back."""
    for holder, key in list(places(data)):
        was = holder[key]
        holder[key] = whim.choice([junk for junk in JUNK if junk != was])
        yield key
        holder[key] = was


def test_no_value_in_the_file_can_be_changed_unnoticed():
    document = json.loads(ENDED)
    for key in each_spoiled(document, random.Random(1)):
        assert not verify(json.dumps(document).encode()).sound, key


def test_no_event_can_be_changed_unnoticed_even_when_signed_again():
    lie, whim = Forgery(one_scene()), random.Random(2)
    for position in range(2, len(lie.entries) + 1):
        for key in each_spoiled(lie.entry(position)["events"], whim):
            verdict = verify(lie.signed())
            assert (verdict.outcome, verdict.position) == ("unsound", position), key
