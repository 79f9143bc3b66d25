"""The guard on webhooks' targets. Its resolver is a stand-in, and nothing here connects."""

import asyncio
import threading

import pytest

from greenroom_service.webhooks import targets

PUBLIC = ["93.184.215.14", "2606:2800:21f:cb07:6820:80da:af6b:8b2c", "64:ff9b::5db8:d70e"]
PRIVATE = """
    127.0.0.1 127.8.9.10 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.100
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 ::1 :: fe80::1 fc00::1 fd12::1 fec0::1 ff0e::1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1
""".split()  # noqa: SIM905


def check(url, *answers, allow_private=False):
    async def resolve(host):
        return answers

    found = targets.addresses(targets.parse(url), resolve, allow_private=allow_private)
    return list(asyncio.run(found))


@pytest.mark.parametrize("address", PRIVATE)
def test_a_private_address_is_refused_however_it_is_reached(address):
    literal = f"[{address}]" if ":" in address else address
    for url, answers in [
        (f"https://{literal}/", PUBLIC),
        ("https://hooks.test/", [address]),
        ("https://hooks.test/", [*PUBLIC, address]),
    ]:
        with pytest.raises(targets.PrivateTarget):
            check(url, *answers)
    assert check("https://hooks.test/", address, allow_private=True) == [address]


@pytest.mark.parametrize("host", ["2130706433", "0x7f.1", "127.1", "localhost."])
def test_any_other_spelling_is_judged_by_what_it_resolves_to(host):
    with pytest.raises(targets.PrivateTarget):
        check(f"http://{host}/", "127.0.0.1")


def test_public_addresses_pass_and_an_unknown_name_does_not():
    assert check("https://hooks.test/", *PUBLIC) == PUBLIC
    with pytest.raises(targets.UnknownHost):
        check("https://hooks.test/")


@pytest.mark.parametrize(
    "url",
    [
        *("", "hooks.test", "file:///hooks", "ftp://hooks.test", "http://", "http://[::1"),
        *("http://hooks.test:0", "http://hooks.test:70000", "http://hooks.test:x", "http://a b/"),
        *(
            "http://me@hooks.test",
            "http://hooks.test/\r\nA: b",
            "http://xn--/",
            "http://[fe80::1%1]",
        ),
    ],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(ValueError, match=r"^Expected"):
        targets.parse(url)


def test_a_url_as_people_write_it_is_read():
    url = targets.parse(" HTTPS://Bücher.test/é ")
    assert str(url) == "https://xn--bcher-kva.test/%C3%A9"


def test_a_stuck_look_up_takes_one_thread_and_holds_up_only_its_own_app():
    asked, stuck = [], threading.Event()

    def ask(host):
        asked.append(host)
        if host == "stuck.test":
            stuck.wait()
        return [host]

    async def run():
        ours, theirs = targets.Resolver(ask), targets.Resolver(ask)
        waiting = [asyncio.create_task(ours(h)) for h in ["stuck.test"] * 50 + ["next.test"]]
        await asyncio.sleep(0)
        waiting.pop(0).cancel()
        assert [await theirs("fine.test") for _ in range(2)] == [["fine.test"]] * 2
        assert not any(task.done() for task in waiting)
        stuck.set()
        assert await asyncio.gather(*waiting) == [["stuck.test"]] * 49 + [["next.test"]]

    asyncio.run(run())
    assert sorted(asked) == ["fine.test", "next.test", "stuck.test"]
