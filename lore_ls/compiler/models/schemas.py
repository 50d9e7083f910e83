"""Converts a JSON schema to the dialects that providers enforce."""

from collections.abc import Callable

from lore_ls.remote.replies import Json

_BOUNDS = ("minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems")


def to_openai(schema: Json) -> Json:
    """Converts to OpenAI's strict mode, in which every key is required, so an optional one may be null instead."""

    def strict(node: Json) -> Json:
        if "properties" not in node:
            return node
        properties = {
            name: value if name in node.get("required", ()) else {"anyOf": [value, {"type": "null"}]}
            for name, value in node["properties"].items()
        }
        return node | {"properties": properties, "required": list(properties), "additionalProperties": False}

    return _transform(schema, strict)


def to_anthropic(schema: Json) -> Json:
    """Converts to Anthropic's dialect, which needs closed objects and rejects bounds."""

    def closed(node: Json) -> Json:
        kept = {key: value for key, value in node.items() if key not in _BOUNDS}
        return kept | {"additionalProperties": False} if "properties" in node else kept

    return _transform(schema, closed)


def _transform(schema: Json, change: Callable[[Json], Json]) -> Json:
    node = dict(schema)
    for key in node.keys() & {"properties", "$defs"}:
        node[key] = {name: _transform(value, change) for name, value in node[key].items()}
    if "items" in node:
        node["items"] = _transform(node["items"], change)
    if "anyOf" in node:
        node["anyOf"] = [_transform(choice, change) for choice in node["anyOf"]]
    return change(node)
