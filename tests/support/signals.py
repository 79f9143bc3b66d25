import os
import signal
from contextlib import contextmanager, suppress


@contextmanager
def frozen(pid):
    """Stops a process that the test started, as a stalled machine would."""
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)
