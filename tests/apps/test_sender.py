"""One POST, to receivers that these tests start on loopback."""

import asyncio
import socket
import ssl
import subprocess
import sys
import time

import httpx
import pytest

from greenroom_service.webhooks import sender
from greenroom_service.webhooks.sender import Answer, Sender
from tests.support.receiver import Receiver


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def post(url, *, allow_private=True, seconds=30.0, asked=None, addresses=("127.0.0.1",)):
    """Every name leads to loopback, but only for the stand-in resolver."""

    async def resolve(host):
        if asked is not None:
            asked.append(host)
        return addresses

    async def run():
        courier = Sender(resolve, allow_private=allow_private, seconds=seconds)
        try:
            return await courier.post(url, {}, b"{}")
        finally:
            await courier.hang_up()

    return asyncio.run(run())


def test_it_connects_to_the_very_address_that_was_checked(receiver):
    asked = []
    assert post(f"http://hooks.test:{receiver.port}/in?a=b", asked=asked) == Answer(204)
    (received,) = receiver.received
    assert (received.headers["host"], received.path) == (f"hooks.test:{receiver.port}", "/in?a=b")
    assert asked == ["hooks.test"]


def test_a_private_target_gets_nothing(receiver):
    for url in (receiver.url, f"http://hooks.test:{receiver.port}/"):
        assert post(url, allow_private=False) == Answer(error="private_target")
    assert receiver.received == []


def test_it_follows_no_redirect_and_uses_no_proxy(receiver, monkeypatch):
    with Receiver() as other:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{other.port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        receiver.status, receiver.headers = 307, {"Location": other.url}
        assert post(receiver.url) == Answer(307)
        assert (len(receiver.received), other.received) == (1, [])


def test_headers_that_trickle_in_meet_the_limit_on_the_whole_attempt(receiver):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
        while handler.wfile.write(b"z"):
            time.sleep(0.02)

    receiver.answer = trickle
    assert post(receiver.url, seconds=0.3) == Answer(error="timeout")


def test_an_endless_body_is_cut_off(receiver):
    sent = []

    def flood(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while sum(sent) < 200_000_000:
            sent.append(handler.wfile.write(b"z" * 65_536))

    receiver.answer = flood
    assert post(receiver.url) == Answer(200)
    assert sum(sent) < 50_000_000  # what the two kernel buffers can hold


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (b"", Answer(error="invalid_reply")),
        (b"hello\r\n\r\n", Answer(error="invalid_reply")),
        (b"HTTP/1.1 200 OK\r\nLong: " + b"z" * 300_000, Answer(error="invalid_reply")),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nshort", Answer(200)),
        (b"HTTP/1.1 503 No\r\nRetry-After: 7\r\n\r\n", Answer(503, None, 7)),
        (b"HTTP/1.1 503 No\r\nRetry-After: \xb2\r\n\r\n", Answer(503)),
    ],
    ids=range(6),
)
def test_an_odd_reply_is_an_answer_and_never_an_exception(receiver, reply, answer):
    receiver.answer = lambda handler: handler.wfile.write(reply)
    assert post(receiver.url) == answer


def test_a_port_that_takes_no_connection():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        assert post(f"http://127.0.0.1:{ours.getsockname()[1]}/").error == "connection_failed"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a second loopback address")
def test_the_next_address_is_tried_when_one_takes_no_connection(receiver):
    with socket.socket() as ours:
        ours.bind(("127.0.0.2", receiver.port))
        url = f"http://hooks.test:{receiver.port}/"
        assert post(url, addresses=["127.0.0.2"]).error == "connection_failed"
        assert post(url, addresses=["127.0.0.2", "127.0.0.1"]) == Answer(204)
    assert len(receiver.received) == 1


def test_the_certificate_must_be_trusted_and_the_names(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    command += " -subj /CN=hooks.test -addext subjectAltName=DNS:hooks.test"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Receiver(tls=tls) as receiver:
        assert post(f"https://hooks.test:{receiver.port}/").error == "tls_failed"
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        monkeypatch.setattr(sender, "_trust", sender._trust.__wrapped__)
        assert post(f"https://other.test:{receiver.port}/").error == "tls_failed"
        assert post(f"https://hooks.test:{receiver.port}/") == Answer(204)
        assert len(receiver.received) == 1
    assert len(sender._trust().get_ca_certs()) == public_authorities() + 1


def public_authorities():
    return len(httpx.create_ssl_context(trust_env=False).get_ca_certs())


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_a_mistaken_path_for_certificates_leaves_the_public_authorities(monkeypatch, variable):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv(variable, "/no/such/place")
    assert len(sender._trust.__wrapped__().get_ca_certs()) == public_authorities() > 50
