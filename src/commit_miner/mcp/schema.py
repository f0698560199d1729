"""JSON Schemas, kept short: every client puts them in its model's context."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

Schema = Mapping[str, Any]

STRING: Schema = {"type": "string"}
NUMBER: Schema = {"type": "number"}
INTEGER: Schema = {"type": "integer"}
BOOLEAN: Schema = {"type": "boolean"}
OBJECT: Schema = {"type": "object"}
NULL = {"type": "null"}
STRING_OR_NULL: Schema = {"anyOf": [STRING, NULL]}


def record(optional: Mapping[str, Schema] | None = None, /, **required: Schema) -> Schema:
    """An object with these properties, and perhaps others."""
    properties = {**required, **(optional or {})}
    return {"type": "object", "properties": properties, "required": list(required)}


def array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def of_arguments(model: type[BaseModel]) -> dict[str, Any]:
    """The model's schema with references inlined, since some clients cannot follow them."""
    schema = model.model_json_schema()
    return _shortened(schema, schema.pop("$defs", {}))


def _shortened(schema: dict[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    if reference := schema.pop("$ref", None):
        schema = {**definitions[reference.rpartition("/")[2]], **schema}
    short = {key: value for key, value in schema.items() if key != "title" and value is not None}
    if "properties" in short:
        short["properties"] = {
            name: _shortened(dict(field), definitions)
            for name, field in short["properties"].items()
        }
    for key in ("items", "additionalProperties"):
        if isinstance(short.get(key), dict):
            short[key] = _shortened(dict(short[key]), definitions)
    # An argument that may be left out need not also be offered as null.
    if "default" in schema and NULL in short.get("anyOf", ()):
        kinds = [kind for kind in short.pop("anyOf") if kind != NULL]
        return (
            _shortened(dict(kinds[0]) if len(kinds) == 1 else {"anyOf": kinds}, definitions) | short
        )
    return short
