import socket
import time


def eventually(condition, seconds=30, every=0.02):
    """The first true value of `condition()`. The limit is for a hung test, not a slow one."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, f"still waiting after {seconds} s for {condition}"
        time.sleep(every)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
