"""Every way to read a game, from the list of operations, so that a new route is swept too."""

import re
from itertools import product

import httpx

from greenroom_service.http.reference import OPERATIONS

READS = [operation for operation in OPERATIONS if operation.method == "GET"]
# These answer everyone alike, and are not about any one game.
PUBLIC = [op for op in READS if op.credentials == ("none",) and "{id}" not in op.path]
GUARDED = [op for op in READS if op not in PUBLIC]


def requests(table, length, operations=GUARDED, user="nobody"):
    """Each route's path and query: plain, with each parameter, and with each as seen by a seat."""
    positions = range(1, length + 2)
    values = {
        "id": [table.id],
        "position": positions,
        "at": positions,
        "after": [length - 1, length + 1],
        "seat": range(4),
        "user": [user],
        "with": ["words", "words,view,heartbeat", "patch"],
        "hash": ["0" * 64, "1" * 64],
    }
    for operation in operations:
        names = re.findall(r"\{(\w+)}", operation.path)
        fields = getattr(operation.query, "__struct_encode_fields__", ())
        queries = [{}, *({field: v} for field in fields for v in values.get(field, [1]))]
        if {"seat", "at"} <= set(fields):
            queries += [{"seat": seat, "at": length} for seat in values["seat"]]
        if {"with", "limit", "seat"} <= set(fields):
            both = {"with": "words,view"}
            queries += [both | {"limit": length - 1}, both | {"after": length - 1}]
            queries += [both | {"seat": seat} for seat in values["seat"]]
        for chosen in product(*(values.get(name, [1]) for name in names)):
            path = operation.path.format(**dict(zip(names, chosen, strict=True)))
            # Every position is asked for plainly, and the last two with each parameter.
            early = "position" in names and chosen[names.index("position")] < length - 1
            for query in queries[:1] if early else queries:
                yield path, query


def sweep(table, who, operations=GUARDED, user="nobody"):
    """Every reply that `who` can get about the table, by what was asked."""
    length, replies = table.view()["position"], {}
    for path, query in requests(table, length, operations, user):
        with table.http.stream("GET", path, params=query, headers=table.headers(who)) as reply:
            if reply.headers["content-type"].startswith("text/event-stream"):
                body = _until(reply, length)
            else:
                body = reply.read()
        asked = f"{path.replace(table.id, '{id}')} {query}"
        replies[asked] = httpx.Response(reply.status_code, headers=reply.headers, content=body)
    return replies


def everything(replies):
    """Their headers and bodies as one text, to search for what should not be there."""
    return "\n".join(f"{reply.headers.multi_items()}\n{reply.text}" for reply in replies)


def _until(stream, position):
    body, chunks = b"", stream.iter_raw()
    while not re.search(rb"^id: %d\n.*\n\n" % position, body, re.M):
        body += next(chunks)
    return body
