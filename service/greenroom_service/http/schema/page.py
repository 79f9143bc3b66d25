"""The reference at /docs: one page, made from the OpenAPI document, that needs no script."""

from collections.abc import Iterator
from html import escape
from importlib.resources import files
from typing import NamedTuple

from greenroom_service.http.schema.components import PREFIX, Schema, ref
from greenroom_service.http.schema.errors import ERRORS, STATUSES
from greenroom_service.http.schema.markup import kind, phrase, prose, rows, sample, shape
from greenroom_service.http.schema.paths import EVENT_STREAM

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_UNIONS = {"Command": "Command types", "Legal": "Legal types", "Event": "Event types"}


class Section(NamedTuple):
    title: str
    body: str
    links: str = ""  # for the side bar

    @property
    def anchor(self) -> str:
        return "on-" + self.title.lower().replace(" ", "-")


def page(document: Schema) -> str:
    sections = [*_guide(document), *_routes(document), *_types(document)]
    contents = "".join(f'<a class="to" href="#{s.anchor}">{s.title}</a>{s.links}' for s in sections)
    body = "".join(
        f'<section id="{s.anchor}"><h2>{s.title}</h2>{s.body}</section>' for s in sections
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>Greenroom API</title>
<style>{files(__package__).joinpath("page.css").read_text("utf-8")}</style>
<nav aria-label="Contents"><strong>Greenroom</strong>{contents}</nav>
<main>
<header><h1>Greenroom API</h1><a href="/openapi.json">OpenAPI 3.1 document</a></header>
{body}
</main>
</html>
"""


def _guide(document: Schema) -> Iterator[Section]:
    yield Section("Overview", prose(document["info"]["description"]))
    schemes = "".join(
        f'<tr id="with-{name}"><th><code>{name}</code></th><td><span class="kind">'
        f"{'Authorization: Bearer …' if scheme['type'] == 'http' else f'?{name}=…'}</span>"
        f"{prose(scheme['description'])}</td></tr>"
        for name, scheme in document["components"]["securitySchemes"].items()
    )
    yield Section("Credentials", f"<table>{schemes}</table>")
    headers = document["components"]["headers"].items()
    yield Section("Reply headers", rows((name, "", h | h["schema"]) for name, h in headers))


def _routes(document: Schema) -> Iterator[Section]:
    everything = [
        (method, path, operation)
        for path, item in (document["paths"] | document.get("webhooks", {})).items()
        for method, operation in item.items()
    ]
    for tag in document["tags"]:
        found = [route for route in everything if tag["name"] in route[2]["tags"]]
        links = "".join(
            f'<a href="#{operation["operationId"]}"><span class="{method}">{method}</span>'
            f"{escape(operation['operationId'].replace('_', ' '))}</a>"
            for method, _, operation in found
        )
        body = "".join(_operation(*route, document["components"]["schemas"]) for route in found)
        yield Section(tag["name"].capitalize(), prose(tag["description"]) + body, links)
    statuses = "".join(
        f'<article id="status-{status}"><h3>{status}</h3>{prose(STATUSES[status])}<table>'
        + "".join(
            f"<tr><th><code>{code}</code></th><td>{phrase(meaning)}</td></tr>"
            for code, meaning in codes.items()
        )
        + "</table></article>"
        for status, codes in ERRORS.items()
    )
    yield Section("Errors", '<p>Each is a <a href="#Problem">Problem</a>.</p>' + statuses)


def _operation(method: str, path: str, operation: Schema, schemas: Schema) -> str:
    about = operation["description"]
    text = prose(about) if about.removesuffix(".") != operation["summary"] else ""
    names = [next(iter(option), None) for option in operation["security"]] or [None]
    ways = [f'<a href="#with-{name}">{name}</a>' if name else "none" for name in names]
    text += f"<p><small>Credential:</small> {' or '.join(ways)}</p>"
    if parameters := operation["parameters"]:
        text += "<h4>Parameters</h4>" + rows(
            (p["name"], p["in"] + ("" if p["required"] else ", optional"), p | p["schema"])
            for p in parameters
        )
    samples = ""
    for media in operation.get("requestBody", {}).get("content", {}).values():
        text += _content("Body", media["schema"], schemas)
        samples += "".join(
            f"<h5>Request: {escape(title.replace('_', ' '))}</h5>{sample(example['value'])}"
            for title, example in list(media["examples"].items())[:3]
        )
    errors = []
    for status, response in operation["responses"].items():
        if "x-codes" in response:
            codes = escape(", ".join(response["x-codes"]))
            errors.append(f'<a href="#status-{status}" title="{codes}">{status}</a>')
        elif "content" not in response:
            text += f"<h4>Reply {status}</h4>{prose(response['description'])}"
        else:
            ((media_type, media),) = response["content"].items()
            schema = ref("Entry") if media_type == EVENT_STREAM else media["schema"]
            heading = f"Reply {status} <small>{media_type}</small>"
            text += _content(heading, schema, schemas)
            samples += f"<h5>Reply</h5>{sample(media['example'])}" if "example" in media else ""
    if errors:
        text += f'<h4>Errors</h4><p class="errors">{" ".join(errors)}</p>'
    return (
        f'<article id="{operation["operationId"]}"><h3>{phrase(operation["summary"])}</h3>'
        f'<p class="route"><span class="{method}">{method}</span><code>{escape(path)}</code></p>'
        f'<div class="split"><div>{text}</div><aside>{samples}</aside></div></article>'
    )


def _content(heading: str, schema: Schema, schemas: Schema) -> str:
    named = schemas.get(schema.get("$ref", "").removeprefix(PREFIX))
    return f'<h4>{heading} <span class="kind">{kind(schema)}</span></h4>' + (
        shape(named) if named else ""
    )


def _types(document: Schema) -> Iterator[Section]:
    left = dict(document["components"]["schemas"])
    commands = document["paths"]["/v1/games/{id}/commands"]["post"]["requestBody"]["content"]
    examples = commands["application/json"]["examples"]
    tags = left["Command"]["discriminator"]["mapping"]
    shown = {tags[tag].removeprefix(PREFIX): sample(one["value"]) for tag, one in examples.items()}

    def articles(names: list[str]) -> str:
        return "".join(_type(name, left.pop(name), shown.get(name, "")) for name in names)

    for union, title in _UNIONS.items():
        members = [member["$ref"].removeprefix(PREFIX) for member in left[union]["oneOf"]]
        yield Section(title, articles([union, *members]))
    yield Section("Other types", articles(list(left)))


def _type(name: str, schema: Schema, example: str) -> str:
    text = prose(schema.get("description", "")) + shape(schema)
    if example:
        text = f'<div class="split"><div>{text}</div><aside>{example}</aside></div>'
    return f'<article id="{name}"><h3>{name}</h3>{text}</article>'
