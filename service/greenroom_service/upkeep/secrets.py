"""Bringing in a new secret, and retiring an old one."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

from greenroom_events.refusals import Refused, UnknownRules
from greenroom_service.crypto.keyring import short
from greenroom_service.crypto.secret import generation_after
from greenroom_service.service import Service
from greenroom_service.store import server_record
from greenroom_service.store.damage import NoSuchGame, Unreadable
from greenroom_service.upkeep.app_data import pin_apps
from greenroom_service.upkeep.batches import Report, every_game, for_each

NAMED = 10  # of each kind, in a refusal
_REMEDIES = {
    "unfinished games": "let them end, or delete them with `greenroom purge --force`",
    "ended games": "`greenroom archive FILE --purge` saves and deletes them",
    "games that can't be read here, and may need it": "see `greenroom check`",
    "apps' keys": "`greenroom apps rotate APP` replaces one",
    "apps' webhook secrets": "the app replaces its own by POST /v1/app/webhook/secrets",
}
_UNFINISHED, _ENDED, _UNREAD, _KEYS, _WEBHOOKS = _REMEDIES


@dataclass
class Uses:
    """What rests on one secret: games' ids and apps' names, by kind."""

    names: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def lines(self) -> list[str]:
        lines = []
        for kind, remedy in _REMEDIES.items():
            if names := sorted(self.names[kind]):
                shown = ", ".join(names[:NAMED]) + ", and more" * (len(names) > NAMED)
                lines.append(f"  {kind}: {len(names):,} ({shown}); {remedy}")
        return lines


def has_been_used(service: Service, secret: str) -> bool:
    record = service.record
    known = secret in record.signing_keys or secret in record.named("retired")
    return known and not record.is_coming(secret)


async def bring_in(service: Service, secret: str) -> None:
    """Nothing is made under it until every running process has had the chance to object."""
    record = service.record
    await pin_apps(service)
    await record.announce(secret)
    await asyncio.sleep(server_record.NOTICE_SECONDS)
    await record.read()
    if secret in record.named("lacked"):
        await record.withdraw(secret)
        raise Refused(
            "secret_lacked",
            f"A running server or worker was not given the new secret, {short(secret)}, so the old "
            "one is still current. Give both to every process, and run this again.",
        )
    await record.make_current(secret)
    await asyncio.sleep(server_record.NOTICE_SECONDS)


async def uses(service: Service, report: Report) -> dict[str, Uses]:
    """For each secret in use, by its fingerprint."""
    found = {secret: Uses() for secret in service.record.signing_keys}

    async def look(id: str) -> str:
        game = service.games.detached(id)
        try:
            await game.refresh()
        except NoSuchGame:
            return "gone"
        except (Unreadable, UnknownRules):
            for each in found.values():
                each.names[_UNREAD].append(id)
            return "unread"
        kind = _ENDED if game.state.game.status == "ended" else _UNFINISHED
        found[game.secret.fingerprint].names[kind].append(id)
        return "read"

    ids = await every_game(service, report)
    if (await for_each(ids, look, report, "Reading games", len(ids)))["failed"]:
        raise Refused("unread", "Not every game could be looked at.")
    for app in await service.apps.all():
        endpoints = service.endpoints(app.id)
        if not app.revoked:
            found.get(app.secret or service.record.current, Uses()).names[_KEYS].append(app.name)
            if await endpoints.get():
                found.get(await endpoints.origin(), Uses()).names[_WEBHOOKS].append(app.name)
    return found


async def retire(service: Service, named: str, report: Report) -> str:
    """Returns its fingerprint."""
    record, named = service.record, named.strip().lower()
    secret = next((n for n in record.signing_keys if named in (n, short(n))), None)
    if secret is None:
        raise Refused(
            "no_such_secret", "No secret in use has that id. See `greenroom secrets list`."
        )
    if secret == record.current or record.is_coming(secret):
        raise Refused(
            "secret_current", "That is not an old secret. See `greenroom secrets rotate`."
        )
    if lines := (await uses(service, report))[secret].lines():
        said = f"Secret {short(secret)} is kept, since these would be lost with it:"
        raise Refused("secret_in_use", "\n".join([said, *lines]))
    for app in await service.apps.all():
        endpoints = service.endpoints(app.id)
        if await endpoints.origin() == secret:  # it has no endpoint, or is revoked
            await endpoints.rotate(generation_after((await endpoints.rotation())[0]), 0)
    await record.retire(secret)
    return secret
