"""Every key's name. All that one append touches shares a hash tag, and so a cluster slot."""

from zlib import crc32

SERVER = "gr:{gr}:server"  # the secret's fingerprint, the partition count, and signing keys' dates
APPS = "gr:{gr}:apps"
WAKE_CHANNEL = "gr:wake"
GAME_CHANNEL = "gr:game:"


def partition_of(game: str, partitions: int) -> int:
    return crc32(game.encode()) % partitions


def in_partition(partition: int, name: str) -> str:
    return f"gr:{{gr{partition}}}:{name}"


def due(partition: int) -> str:
    """Games, by when a worker must next look at them."""
    return in_partition(partition, "due")


def games(partition: int, stage: str) -> str:
    """Games that are in the `lobby`, `started` or `ended`, by when they became so.

    The retention sweep moves on the score of a game that it finds has been in use since.
    """
    return in_partition(partition, f"games:{stage}")


def purged(partition: int) -> str:
    """`APP:GAME` for each deleted game that its app has yet to forget, by its last entry's time."""
    return in_partition(partition, "purged")


def lateness(partition: int) -> str:
    """How many deadlines closed how late, for the metrics."""
    return in_partition(partition, "lateness")


class GameKeys:
    __slots__ = ("channel", "due", "log", "partition", "prefix", "repeats")

    def __init__(self, game: str, partitions: int) -> None:
        self.partition = partition_of(game, partitions)
        self.prefix = in_partition(self.partition, f"game:{game}:")
        self.log = self.prefix + "log"
        self.repeats = self.prefix + "repeats"  # idempotency keys' hashes, to positions
        self.due = due(self.partition)
        self.channel = GAME_CHANNEL + game

    @property
    def texts(self) -> str:
        """Text ids, to a salt and the words."""
        return self.prefix + "texts"

    @property
    def users(self) -> str:
        """Players' numbers, to an app's own ids for them."""
        return self.prefix + "users"

    @property
    def stamps(self) -> str:
        """The positions of entries that issued a token or an invite, to their stamps."""
        return self.prefix + "stamps"

    @property
    def snapshots(self) -> str:
        return self.prefix + "snapshots"

    @property
    def refusals(self) -> str:
        return self.prefix + "refusals"

    def all(self) -> tuple[str, ...]:
        saved = self.log, self.texts, self.users, self.stamps, self.refusals
        return *saved, self.repeats, self.snapshots
