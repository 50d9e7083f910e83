"""Frozen dataclasses for what a hook imports.

`dataclasses` takes 7 ms to import and compiles source text for every class, which was half of a hook's own time. These
share their methods, and `dataclasses.replace`, `asdict` and `fields` work on them.

Use `@frozen` in a module that a hook loads, and for a subclass of one; elsewhere use `@dataclass(frozen=True)`. Use
`NamedTuple` only for what is unpacked, sorted or stored as a tuple.
"""

from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True)
def frozen(cls: type[T]) -> type[T]:
    """Makes the class a frozen dataclass. It may extend another, and a field's default must be a plain value."""
    annotations = {name: hint for one in reversed(cls.__mro__[:-1]) for name, hint in one.__annotations__.items()}
    names = tuple(annotations)
    defaults = {name: getattr(cls, name) for name in names if hasattr(cls, name)}
    blank, required = dict.fromkeys(names) | defaults, set(names) - set(defaults)

    def initialise(self: T, /, *values: object, **named: object) -> None:
        given, fields = dict(zip(names, values, strict=False), **named) if values else named, vars(self)
        fields.update(blank)
        fields.update(given)
        if len(given) < len(values) + len(named) or len(fields) > len(names) or not required <= given.keys():
            raise TypeError(f"{cls.__name__} has the fields {', '.join(names)}")

    namespace = {"__annotations__": annotations, **defaults}
    members = {"__init__": initialise, "__match_args__": names, **_SHARED}
    members |= {name: _AsDataclass(name, namespace) for name in ("__dataclass_fields__", "__dataclass_params__")}
    for name, member in members.items():
        setattr(cls, name, member)
    return cls


def replace(old: T, /, **changes: object) -> T:
    """Copies an instance of a `@frozen` class with some fields changed. Placing a note does so a dozen times."""
    new = object.__new__(type(old))
    vars(new).update(vars(old), **changes)
    if len(vars(new)) > len(vars(old)):
        raise TypeError(f"{type(old).__name__} has the fields {', '.join(vars(old))}")
    return new


class _AsDataclass:
    """An attribute that only `dataclasses` asks for, and so one that it may be imported for."""

    def __init__(self, name: str, namespace: dict[str, object]) -> None:
        self._name, self._namespace = name, namespace

    def __get__(self, _: object, cls: type) -> object:
        from dataclasses import dataclass

        twin = type(cls.__name__, (), self._namespace)
        setattr(cls, self._name, value := getattr(dataclass(frozen=True)(twin), self._name))
        return value


def _refuse(self: object, name: str, *_: object) -> None:
    from dataclasses import FrozenInstanceError

    raise FrozenInstanceError(f"cannot assign to field {name!r}")


def _equals(self: object, other: object) -> Any:
    return vars(self) == vars(other) if type(self) is type(other) else NotImplemented


def _shown(self: object) -> str:
    return f"{type(self).__qualname__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


_SHARED: dict[str, object] = {
    "__setattr__": _refuse,
    "__delattr__": _refuse,
    "__eq__": _equals,
    "__hash__": lambda self: hash(tuple(vars(self).values())),
    "__repr__": _shown,
}
