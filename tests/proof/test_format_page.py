"""docs/export-format.md is true, and is enough to write a checker from."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from greenroom_events.log import chance, entry
from greenroom_projections.presenters import PRESENTERS
from greenroom_projections.proof.export import Export
from greenroom_projections.proof.signatures import is_signed
from tests.proof import outsider
from tests.proof.forgery import Forgery
from tests.proof.games import finished, one_scene, under_way
from tests.proof.outsider import H, M
from tests.proof.test_explanation import explained
from tests.support.exports import exported

PAGE = (Path(__file__).parents[2] / "docs/export-format.md").read_text(encoding="utf-8")
V = SimpleNamespace(**json.loads(PAGE.split("```json")[1].split("```")[0]))
SEED, HASH, KEY, SALT = map(bytes.fromhex, (V.seed, V.hash, V.public_key, V.text_salt))


def test_the_server_gives_the_vectors():
    assert chance.seed_commitment(SEED) == V.seed_commitment
    assert [*map(chance.entropy_digest, V.entropy), ""] == V.digests
    assert chance.pooled_entropy(V.digests) == V.pool
    roll = chance.CommittedChance(SEED, 0, V.pool, None)
    assert [roll.die(sides) for sides in V.sides] == V.faces
    assert roll.proof() == entry.RollProof(V.roll_0_secret, V.roll_1_commitment, 0)
    assert chance.roll_commitment(roll.secret()) == V.roll_0_commitment
    assert roll.secret_lot(V.lot_label, V.lot_candidates) == V.lot_index

    assert entry.canonical(V.public).decode() == V.canonical
    assert entry.entry_hash(entry.GENESIS, V.canonical.encode()) == HASH
    salt = entry.secret_salt(SEED, HASH, 0)
    assert salt.hex() == V.part_salt
    assert entry.secret_commitment(salt, entry.canonical(V.part)) == V.part_commitment
    assert entry.text_commitment(SALT, V.text) == V.text_commitment
    assert entry.key_id(KEY) == V.key_id
    assert is_signed(KEY, entry.receipt_message(V.game, 1, V.hash), V.receipt_signature)
    assert is_signed(KEY, entry.head_message(V.game, 1, V.hash), V.head_signature)


def test_the_pages_formulas_give_the_vectors():
    assert H("seed", SEED).hex() == V.seed_commitment
    assert [H("entropy", text.encode()).hex() for text in V.entropy] == V.digests[:2]
    assert H("pool", ",".join(V.digests).encode()).hex() == V.pool
    assert M(SEED, "roll", 0).hex() == V.roll_0_secret
    assert H("roll", M(SEED, "roll", 1)).hex() == V.roll_1_commitment
    source = outsider.stream(M(SEED, "roll", 0), V.pool)
    assert [1 + outsider.below(source, sides) for sides in V.sides] == V.faces
    source = outsider.stream(M(SEED, "lot", V.lot_label), V.pool)
    assert outsider.below(source, V.lot_candidates) == V.lot_index

    assert H("entry", bytes(32) + outsider.canonical(V.public)) == HASH
    salt = H("salt", SEED + HASH + b"\0")[:16]
    assert H("secret", salt + outsider.canonical(V.part)).hex() == V.part_commitment
    assert H("text", SALT + V.text.encode()).hex() == V.text_commitment
    outsider.check_signature(V.public_key, "receipt", V.game, 1, V.hash, V.receipt_signature)


def test_the_page_names_every_field():
    for field in (*Export.__struct_fields__, *entry.Entry.__struct_fields__):
        assert f"`{field}`" in PAGE


@pytest.mark.parametrize("ruleset", PRESENTERS)
@pytest.mark.parametrize("game", [finished, under_way])
def test_an_outsider_checks_every_die_that_the_explanations_show(ruleset, game):
    game = game(ruleset)
    shown = sum(
        len(explained(game, r.entry.position)["dice"]) for r in game.records if r.entry.roll
    )
    assert outsider.check(exported(game, 0)) == shown > 0


def test_an_outsider_follows_a_script_to_its_end():
    assert outsider.check(exported(one_scene(ended=True, dice=[20]))) == 2


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda lie: lie.first("attack_rolled")[1].update(hero_face=7), "die"),
        (lambda lie: lie.entry(14)["roll"].update(secret="00" * 32), "roll"),
        (lambda lie: lie.entry(15).update(at=lie.entry(14)["at"]), "deadline"),
        (lambda lie: lie.secret(4)["event"].update(pair=9), "deal"),
        (lambda lie: lie.document["texts"][0].update(text="Someone else"), "text"),
    ],
)
def test_an_outsider_catches_a_lie(change, complaint):
    lie = Forgery(one_scene(ended=True))
    change(lie)
    with pytest.raises(ValueError, match=f"^{complaint}$"):
        outsider.check(lie.signed())
