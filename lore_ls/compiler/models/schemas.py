"""One JSON schema, in the dialects that providers enforce."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

_BOUNDS = ("minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems")


def for_openai(schema: Json) -> Json:
    """Strict mode wants every key required, so an optional one may be null instead."""

    def strict(node: Json) -> Json:
        if "properties" not in node:
            return node
        properties = {
            name: value if name in node.get("required", ()) else {"anyOf": [value, {"type": "null"}]}
            for name, value in node["properties"].items()
        }
        return node | {"properties": properties, "required": list(properties), "additionalProperties": False}

    return _mapped(schema, strict)


def for_anthropic(schema: Json) -> Json:
    """It wants closed objects, and refuses bounds."""

    def closed(node: Json) -> Json:
        kept = {key: value for key, value in node.items() if key not in _BOUNDS}
        return kept | {"additionalProperties": False} if "properties" in node else kept

    return _mapped(schema, closed)


def _mapped(schema: Json, change: Callable[[Json], Json]) -> Json:
    node = dict(schema)
    for key in node.keys() & {"properties", "$defs"}:
        node[key] = {name: _mapped(value, change) for name, value in node[key].items()}
    if "items" in node:
        node["items"] = _mapped(node["items"], change)
    if "anyOf" in node:
        node["anyOf"] = [_mapped(choice, change) for choice in node["anyOf"]]
    return change(node)
