"""The OpenAPI document. Descriptions, examples and tags are no part of the promise.

A request may come to allow more, and a reply to promise more. So each schema is compared in the
ways that it travels: `sent` by the client, `received` by it, or both.
"""

import json
import re

from tests.support.client import ok

FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
SCHEMAS = "#/components/schemas/"


def describe(server):
    return ok(server.http.get("/openapi.json"))


def breaks(then, now):
    return Comparison(then, now).breaks()


def resolved(document, node):
    while "$ref" in node:
        pointer, node = node["$ref"], document
        for step in pointer.split("/")[1:]:
            node = node.get(step, {})
    return node


def alternatives(document, schema):
    """The schema itself, and each that it refers to or is a union of."""
    yield schema
    target = resolved(document, schema)
    for member in target.get("anyOf", target.get("oneOf", ())):
        yield from alternatives(document, member)


def types(document, schema):
    found = set()
    for each in alternatives(document, schema):
        named = resolved(document, each).get("type", [])
        found |= {named} if isinstance(named, str) else set(named)
    return found


def values(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum")


class Comparison:
    def __init__(self, then, now):
        self.then, self.now = then, now
        self.compared = set()

    def breaks(self):
        for part in ("paths", "webhooks"):
            ways = ("sent", "received") if part == "paths" else ("received", "sent")
            for path, methods in self.then[part].items():
                for method, old in methods.items():
                    where = f"{method.upper()} {path}"
                    if new := self.now.get(part, {}).get(path, {}).get(method):
                        yield from self.operation(old, new, where, *ways)
                    else:
                        yield f"{where} is gone"
        seen = {name for name, _ in self.compared}
        for name in self.then["components"]["schemas"].keys() - seen:
            yield from self.named(name, "received")
        for name, old in self.then["components"]["securitySchemes"].items():
            new = self.now["components"]["securitySchemes"].get(name, {})
            if any(old.get(key) != new.get(key) for key in ("type", "scheme", "in", "name")):
                yield f"the security scheme {name} has changed"

    def operation(self, old, new, where, asking, answering):
        if old["operationId"] != new.get("operationId"):
            yield f"{where} has another operation id"
        for way in old["security"] or [{}]:
            if way not in (new.get("security") or [{}]):
                yield f"{where} no longer accepts {' and '.join(way) or 'a caller with no token'}"
        parameters = (
            {f"{p['in']} {p['name']}": p for p in (resolved(document, p) for p in op["parameters"])}
            for document, op in ((self.then, old), (self.now, {"parameters": []} | new))
        )
        yield from self.parts(*parameters, where, asking)
        bodies = ({"body": op["requestBody"]} if "requestBody" in op else {} for op in (old, new))
        yield from self.parts(*bodies, where, asking)
        yield from self.parts(old["responses"], new["responses"], where, answering)

    def parts(self, then, now, within, way):
        """Parameters, bodies, responses, headers or media types, by name."""
        for name in then | now:
            where = f"{within} {name}"
            old, new = resolved(self.then, then.get(name, {})), now.get(name)
            if new is None:
                yield f"{where} is gone"
                continue
            new = resolved(self.now, new)
            if way == "sent" and new.get("required") and not old.get("required"):
                yield f"{where} is newly required"
            if way == "received" and old.get("required") and not new.get("required"):
                yield f"{where} is no longer always given"
            for code in old.get("x-codes", ()):
                if code not in new.get("x-codes", ()):
                    yield f"{where} has lost the code {code}"
            for part in ("headers", "content"):
                if part in old:
                    yield from self.parts(old[part], new.get(part, {}), where, way)
            if "schema" in old:
                yield from self.schema(old["schema"], new.get("schema", {}), where, way)

    def named(self, name, way):
        if (name, way) not in self.compared:
            self.compared.add((name, way))
            old, new = (d["components"]["schemas"].get(name) for d in (self.then, self.now))
            yield from [f"{name} is gone"] if new is None else self.schema(old, new, name, way)

    def schema(self, old, new, where, way):
        if way == "received" and (known := types(self.then, old)):
            for added in sorted(types(self.now, new) - known):
                yield f"{where} may now be {added}"
        if way == "sent" and "default" in old and old["default"] != new.get("default"):
            yield f"{where} has another default"
        for tag, target in old.get("discriminator", {}).get("mapping", {}).items():
            choice = resolved(self.now, new).get("discriminator", {})
            by = old["discriminator"]["propertyName"]
            if (choice.get("propertyName"), choice.get("mapping", {}).get(tag)) != (by, target):
                yield f"{where} no longer maps the {by} {tag} to {target.removeprefix(SCHEMAS)}"
        yield from self.member(old, list(alternatives(self.now, new)), where, way)

    def member(self, old, offered, where, way):
        """One of those offered must stand in for it, and under the same name if it had one."""
        if "$ref" in old:
            name = old["$ref"].removeprefix(SCHEMAS)
            if all(each.get("$ref") != old["$ref"] for each in offered):
                yield f"{where} is no longer a {name}"
            yield from self.named(name, way)
        elif members := old.get("anyOf", old.get("oneOf")):
            for member in members:
                yield from self.member(member, offered, where, way)
        else:
            plain = [resolved(self.now, each) for each in offered]
            plain = [each for each in plain if not each.keys() & {"anyOf", "oneOf"}]
            alike = [each for each in plain if each.get("type") == old.get("type")]
            if not alike:
                yield f"{where} is no longer of the type {old.get('type', 'any')}"
                return
            # A schema that is named within is compared once, whichever of these is the match.
            for name in re.findall(f'"{SCHEMAS}([^"]+)"', json.dumps(old)):
                yield from self.named(name, way)
            yield from min((list(self.plain(old, new, where, way)) for new in alike), key=len)

    def plain(self, old, new, where, way):
        listed = values(new) or new.get("x-extensible-enum")
        for value in values(old) or old.get("x-extensible-enum", ()):
            if value not in (listed or ([value] if way == "sent" else [])):
                yield f"{where} has lost the value {value!r}"
        if "format" in old and old["format"] != new.get("format"):
            yield f"{where} has another format"
        if way == "sent":
            yield from narrowings(old, new, where)
        then, now = (set(each.get("required", ())) for each in (old, new))
        for name in sorted(now - then if way == "sent" else then - now):
            change = "newly required" if way == "sent" else "no longer always given"
            yield f"{where}.{name} is {change}"
        for name, field in old.get("properties", {}).items():
            if name not in new.get("properties", {}):
                yield f"{where}.{name} is gone"
                continue
            yield from self.schema(field, new["properties"][name], f"{where}.{name}", way)
        for part in ("items", "additionalProperties", "contentSchema"):
            if isinstance(old.get(part), dict):
                inner = new[part] if isinstance(new.get(part), dict) else {}
                yield from self.schema(old[part], inner, f"{where}[]", way)


def narrowings(old, new, where):
    for bound in (*FLOORS, *CEILINGS):
        wider = min if bound in FLOORS else max
        if bound in new and (bound not in old or wider(old[bound], new[bound]) != new[bound]):
            yield f"{where} has a narrower {bound}"
    if values(new) and not values(old):
        yield f"{where} now takes only listed values"
    # Whether one pattern allows all that another does can't be told from their text.
    if new.get("pattern") not in (None, old.get("pattern")):
        yield f"{where} has another pattern"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield f"{where} no longer takes other fields"
