"""A history that is lawful but false shows only against a key, receipt, invite or entropy."""

import json

import msgspec
import pytest

from greenroom_events.log.chance import seed_commitment
from greenroom_projections.game.entries import narrow
from greenroom_projections.proof.reading import Kept
from greenroom_projections.proof.verify import verify
from tests.proof.forgery import Forgery, assert_caught, listing
from tests.proof.games import bidding, one_scene
from tests.support.exports import SERVER, Signer, exported

IMPOSTOR = Signer(bytes(32))
GAME = one_scene()
DOCUMENT = exported(GAME)


@pytest.mark.parametrize(
    "key",
    [
        SERVER.public.public_key,
        SERVER.public.public_key.upper(),
        SERVER.public.key_id,
        [SERVER.public],
    ],
)
def test_the_servers_key_tells_its_exports_from_an_impostors(key):
    assert verify(DOCUMENT, key).key_confirmed
    forged = exported(GAME, signer=IMPOSTOR)
    assert verify(forged).sound and not verify(forged).key_confirmed
    assert_caught(verify(forged, key), None, "not the key you gave")


def test_an_impostors_key_cannot_borrow_the_servers_id():
    forged = exported(GAME, signer=IMPOSTOR)
    forged = forged.replace(IMPOSTOR.public.key_id.encode(), SERVER.public.key_id.encode())
    assert_caught(verify(forged, SERVER.public.key_id), None, "does not have that id")


def test_an_empty_list_of_keys_trusts_nobody():
    assert_caught(verify(DOCUMENT, []), None, "not the key you gave")


def test_a_receipt_exposes_a_bid_that_was_rewritten_and_signed_again():
    rewritten = exported(one_scene(bids=(1, 0, 0)))
    receipts = [SERVER.receipt(GAME, position) for position in (14, 7, 8)]
    assert verify(DOCUMENT, receipts=receipts).receipts == 3
    assert verify(rewritten, SERVER.public.key_id).sound
    assert_caught(verify(rewritten, receipts=receipts), 8, "History was rewritten")


def test_a_receipt_exposes_a_bid_that_became_a_timeout():
    honest, dishonest = bidding(), bidding()
    honest.send(0, "bid", amount=4)
    dishonest.time_out()
    verdict = verify(exported(dishonest), receipts=[SERVER.receipt(honest)])
    assert_caught(verdict, 8, "History was rewritten")


def test_a_receipt_exposes_a_log_that_was_cut_and_signed_again():
    lie = Forgery(GAME)
    del lie.entries[13:]
    assert verify(lie.signed()).sound
    assert_caught(verify(lie.signed(), receipts=[SERVER.receipt(GAME, 14)]), 14, "was cut")


def test_a_rewrite_cannot_hide_behind_a_new_key():
    rewritten = exported(one_scene(bids=(1, 0, 0)), signer=IMPOSTOR)
    assert_caught(verify(rewritten, receipts=[SERVER.receipt(GAME)]), None, "leaves out")


def test_a_receipt_cannot_stand_in_for_the_head_to_hide_a_cut():
    document = json.loads(DOCUMENT)
    del document["entries"][14:]
    document["head"] = msgspec.to_builtins(SERVER.receipt(GAME, 14))
    assert_caught(verify(json.dumps(document).encode()), None, "head is false")


def test_a_receipt_that_proves_nothing_blames_no_entry():
    altered = msgspec.structs.replace(SERVER.receipt(GAME), hash="00" * 32)
    assert_caught(verify(DOCUMENT, receipts=[altered]), None, "false signature")
    foreign = SERVER.receipt(one_scene(seed=1))
    assert_caught(verify(DOCUMENT, receipts=[foreign]), None, "from another game")


def test_a_whisper_kept_with_its_receipt_proves_the_bid_against_a_spectators_export():
    def kept(game):
        return [Kept(SERVER.receipt(GAME, 8), narrow(game.records[7], (0,), game.seed).secrets)]

    assert verify(DOCUMENT, receipts=kept(GAME)).sound
    other = one_scene(bids=(9, 0, 0))
    assert_caught(verify(DOCUMENT, receipts=kept(other)), 8, "came with your receipt")


def test_an_invite_exposes_a_seed_that_was_swapped():
    invite = f"{seed_commitment(GAME.seed)}.token"
    assert verify(DOCUMENT, invite=invite).sound
    assert_caught(verify(exported(one_scene(seed=1)), invite=invite), 1, "another seed")


def test_a_players_entropy_must_be_in_the_dice():
    assert verify(DOCUMENT, entropy="East").sound
    assert_caught(verify(DOCUMENT, entropy="something else"), 4, "not in its dice")


def test_a_verdict_says_whether_the_server_signed_what_it_faults():
    key, receipts = SERVER.public.key_id, [SERVER.receipt(GAME)]
    rewritten = json.loads(exported(one_scene(bids=(1, 0, 0))))
    verdict = verify(json.dumps(rewritten).encode(), key, receipts)
    assert (verdict.outcome, verdict.key_id, verdict.key_confirmed) == ("unsound", key, True)

    edited = json.loads(DOCUMENT)
    edited["entries"][7]["public"]["at"] += 1
    rehashed = rewritten | {"head": json.loads(DOCUMENT)["head"]}
    resigned = json.loads(exported(one_scene(bids=(1, 0, 0)), signer=IMPOSTOR))
    for forged in (edited, rehashed, resigned):
        verdict = verify(json.dumps(forged).encode(), [SERVER.public], receipts)
        assert (verdict.outcome, verdict.key_id, verdict.key_confirmed) == ("unsound", None, False)


@pytest.mark.parametrize(
    ("game", "position", "words"),
    [(bidding(), 8, "was cut"), (one_scene(bids=(1, 0, 0)), 15, "was rewritten")],
)
def test_a_key_that_only_the_file_lists_cannot_accuse_the_server(game, position, words):
    document, receipts = listing(exported(game), IMPOSTOR), [IMPOSTOR.receipt(GAME)]
    for key in (None, SERVER.public.key_id, [SERVER.public]):
        assert_caught(verify(document, key, receipts), None, "anyone could have made it")
    assert_caught(verify(document, [SERVER.public, IMPOSTOR.public], receipts), position, words)
    assert verify(listing(DOCUMENT, IMPOSTOR), SERVER.public.key_id, receipts).sound
