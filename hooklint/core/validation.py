"""Schema validation: a compiled validator says yes or no, and jsonschema explains a no."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from hooklint.core.bundle import Json
from hooklint.core.text import code, series

KeyPath = tuple[str | int, ...]

_TYPE_WORDS = {"object": "an object", "array": "a list", "integer": "a whole number", "boolean": "true or false"}
_validators: dict[int, tuple[Json, Any]] = {}


class Violation(NamedTuple):
    path: KeyPath
    keyword: str
    expected: Any  # the keyword's value; for `required`, the one missing name
    value: Any

    @property
    def name(self) -> str:
        name = next((step for step in reversed(self.path) if isinstance(step, str)), None)
        if name is None:
            return "the value"
        return f"an entry of {code(name)}" if isinstance(self.path[-1], int) else code(name)

    @property
    def wanted(self) -> str:
        match self.keyword:
            case "type":
                types = [self.expected] if isinstance(self.expected, str) else self.expected
                return series((_TYPE_WORDS.get(each, f"a {each}") for each in types if each != "null"), "or")
            case "enum":
                return series(map(code, self.expected), "or")
            case "const":
                return code(self.expected)
            case "exclusiveMinimum":
                return f"more than {self.expected}"
            case "minimum":
                return f"at least {self.expected}"
        return "of another form"

    def __str__(self) -> str:
        if self.keyword == "required":
            return f"`{self.expected}` is missing"
        return f"{self.name} must be {self.wanted}, not {describe(self.value)}"


def describe(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return code(json.dumps(value, ensure_ascii=False), 40)


def violations(schema: Json, instance: Any) -> list[Violation]:
    """What is wrong with `instance`, one entry for each place."""
    if _accepts(schema, instance):
        return []
    from jsonschema import Draft202012Validator

    found: dict[tuple[KeyPath, Any], Violation] = {}
    for error in Draft202012Validator(schema).iter_errors(instance):
        path, keyword, expected = tuple(error.absolute_path), str(error.validator), error.validator_value
        value: Any = error.instance
        if keyword == "required" and isinstance(expected, list):
            found |= {(path, name): Violation(path, keyword, name, value) for name in expected if name not in value}
        else:
            found.setdefault((path, None), Violation(path, keyword, expected, value))
    return list(found.values())


def _accepts(schema: Json, instance: Any) -> bool:
    if id(schema) not in _validators:
        from jsonschema_rs import Draft202012Validator

        _validators[id(schema)] = schema, Draft202012Validator(schema)  # holding the schema keeps its id unique
    try:
        return bool(_validators[id(schema)][1].is_valid(instance))
    except ValueError:  # a lone surrogate or an infinite number, which only jsonschema can look at
        return False
