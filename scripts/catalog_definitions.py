"""Turning CustomResourceDefinitions into the catalog's frames, which docs/catalog.md describes.

Only facts are kept: fields, types, enums, bounds, patterns and defaults. Descriptions and CEL rules are dropped.
"""

import json
import re
from collections import defaultdict
from typing import Any, Callable, Iterator, Mapping

Json = dict[str, Any]
Ranges = Callable[[list[str]], str]

PROSE = {"description", "title", "example", "externalDocs"}
RULES = "x-kubernetes-validations"
PLAIN_NAME = re.compile(r"[\w$][\w$./-]*", re.ASCII)


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True)


def facts_of(schema: Any) -> Any:
    """A schema, or a list of them, without prose and rules at any depth."""
    if isinstance(schema, list):
        return [facts_of(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    facts = {key: value for key, value in schema.items() if key not in PROSE and key != RULES}
    for key in facts.keys() & {"items", "additionalProperties", "allOf", "anyOf", "oneOf", "not"}:
        facts[key] = facts_of(facts[key])
    if "properties" in facts:
        facts["properties"] = {name: facts_of(field) for name, field in facts["properties"].items()}
    return facts


def children_of(schema: Json) -> dict[str, Json]:
    fields = schema.get("properties", {})
    children = {name if PLAIN_NAME.fullmatch(name) else json.dumps(name): field for name, field in fields.items()}
    for keyword, name in ("items", "[]"), ("additionalProperties", "{}"):
        if isinstance(schema.get(keyword), dict):
            children[name] = schema[keyword]
    return children


def own_keywords(schema: Json) -> str:
    nested = {"type", "properties"} | {
        key for key in ("items", "additionalProperties") if isinstance(schema.get(key), dict)
    }
    keywords = {key: value for key, value in schema.items() if key not in nested}
    return compact(keywords) if keywords else ""


def variant_rows(name: str, variants: Mapping[str, tuple[str, str]], ranges: Ranges) -> Iterator[list[str]]:
    """One row for each distinct type and keywords, with the releases that have it."""
    releases = defaultdict(list)
    for release, variant in variants.items():
        releases[variant].append(release)
    for (type_name, keywords), present in releases.items():
        yield [name, type_name, ranges(present), keywords]


def schema_rows(name: str, depth: int, schemas: Mapping[str, Json], ranges: Ranges) -> Iterator[list[str]]:
    variants = {release: (schema.get("type", "-"), own_keywords(schema)) for release, schema in schemas.items()}
    yield from variant_rows(" " * depth + name, variants, ranges)
    children: dict[str, dict[str, Json]] = defaultdict(dict)
    for release, schema in schemas.items():
        for child_name, child in children_of(schema).items():
            children[child_name][release] = child
    for child_name in sorted(children):
        yield from schema_rows(child_name, depth + 1, children[child_name], ranges)


def definition_rows(versions: Mapping[str, Json], ranges: Ranges) -> list[list[str]]:
    """The frame of one kind, from its entry in spec.versions in each release."""
    settings = {}
    for release, version in versions.items():
        kept = {key: version[key] for key in ("subresources", "deprecated") if version.get(key)}
        settings[release] = ("-", compact(kept | {"hasRules": True} if RULES in compact(version) else kept))
    schemas = {release: facts_of(version["schema"]["openAPIV3Schema"]) for release, version in versions.items()}
    return [*variant_rows("@version", settings, ranges), *schema_rows("@schema", 0, schemas, ranges)]
