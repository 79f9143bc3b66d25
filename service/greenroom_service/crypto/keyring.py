"""The secrets that a process was given, and which of them its store uses."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from greenroom_service.crypto.secret import ServerSecret
from greenroom_service.settings import Settings

SECRET_FILE, OLD_SECRETS_FILE = "secret", "old-secrets"


class Keyring:
    """What is new is made under `current`. What is stored stays under the secret that made it."""

    def __init__(self, settings: Settings) -> None:
        self.given = self.current = ServerSecret(settings.secret)
        self.in_use = [self.current]  # the current one first
        self.held: dict[str, ServerSecret] = {}  # by fingerprint
        self._settings = settings
        self._hold([settings.secret, *settings.old_secrets])

    def lacks(self, fingerprints: Iterable[str]) -> list[str]:
        """It looks in the data directory again, so that a new secret there needs no restart."""
        wanted = list(fingerprints)
        if any(fingerprint not in self.held for fingerprint in wanted):
            kept = kept_secrets(self._settings.data_dir)
            self._hold(kept if self._settings.secret in kept else ())
        return [fingerprint for fingerprint in wanted if fingerprint not in self.held]

    def use(self, current: str, others: Iterable[str]) -> None:
        self.current = self.held[current]
        self.in_use = [self.held[n] for n in dict.fromkeys((current, *others)) if n in self.held]

    def _hold(self, secrets: Iterable[str]) -> None:
        for secret in map(ServerSecret, secrets):
            self.held.setdefault(secret.fingerprint, secret)


def kept_secrets(data_dir: Path) -> list[str]:
    """Those in the data directory, the newest first."""
    lines = []
    # In this order, since a secret is added to the old ones before it is replaced.
    for name in (SECRET_FILE, OLD_SECRETS_FILE):
        with suppress(OSError):
            lines += (data_dir / name).read_text("utf-8-sig", "replace").splitlines()
    return list(dict.fromkeys(filter(None, map(str.strip, lines))))


def short(fingerprint: str) -> str:
    """What an operator knows a secret by."""
    return fingerprint[:8]
