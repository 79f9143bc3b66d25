"""How full a Redis is. New games are refused first, then every write, and reads never."""

from typing import NamedTuple, Self

MB = 2**20
NEW_GAMES_SHARE = 0.8  # of `maxmemory`. The rest is for the games that are under way.
# The `maxmemory` of a private Redis whose disk is nearly full. It stops writes and not reads, and
# tells every process the cause without itself needing a write.
NO_DISK = 2


def megabytes(size: int) -> str:
    return f"{size / MB:,.0f} MB"


def read_info(reply: bytes) -> dict[str, str]:
    lines = reply.decode(errors="replace").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


class Room(NamedTuple):
    used: int
    limit: int  # 0 for none

    @classmethod
    def of(cls, info: dict[str, str]) -> Self:
        """Redis leaves its buffers for replicas and for the disk out of the reckoning."""
        used = int(info.get("used_memory", 0)) - int(info.get("mem_not_counted_for_evict", 0))
        return cls(used, int(info.get("maxmemory", 0)))

    @property
    def takes_new_games(self) -> bool:
        return not self.limit or self.used < NEW_GAMES_SHARE * self.limit

    def shortage(self, *, only_new_games: bool) -> str:
        """The cause of a refusal, in words that any caller may see."""
        if self.limit == NO_DISK:
            return "The store's disk is nearly full, so nothing can be changed. Reads still work."
        if self.takes_new_games:  # room was made between the refusal and this reading
            return "The store was short of memory or disk, and has room again."
        if only_new_games:
            return "The store's memory is nearly full, so it takes no new games. Others go on."
        return "The store's memory is full, so nothing can be changed. Reads still work."
