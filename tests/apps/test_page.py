"""The examples in docs/mobile-backend.md."""

from tests.apps.backend import USERS
from tests.support.pages import blocks, run_page
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

PAGE = "mobile-backend.md"


def test_the_shell_examples_print_what_the_page_shows(server, tmp_path):
    with Receiver() as receiver:
        run_page(PAGE, server, tmp_path, replace={"https://example.com/hooks": receiver.url})
        (ended,) = receiver.wait_for("game.ended")
        eventually(lambda: len(receiver.received) == 2)
    assert receiver.received[1].id == ended.id


def test_the_receiver_on_the_page_reads_a_real_webhook(app, receiver, capsys):
    secret = app.hook(receiver.url, "your_move")["secret"]
    app.game()
    (example,) = [block.text for block in blocks(PAGE) if block.language == "python"]
    defined = {}
    exec(example, defined)
    for received in receiver.wait_for("game.your_move", count=3):
        defined["receive"](secret, received.body, received.headers)
    printed = sorted(capsys.readouterr().out.splitlines())
    assert printed == [f"Notify {user} of objective" for user in USERS]
