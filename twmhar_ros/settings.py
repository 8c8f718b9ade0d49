"""Reads the YAML files that users write into validated, immutable models."""

import io
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError

from twmhar_ros.errors import InputError

MAX_YAML_BYTES = 256 * 1024
MAX_YAML_VALUES = 100_000


class Settings(BaseModel):
    """A block of settings that refuses unknown keys, NaN and infinity."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls.from_values(load_yaml(path), str(path))

    @classmethod
    def from_yaml(cls, text: str | bytes, origin: str) -> Self:
        return cls.from_values(parse_yaml(text, origin), origin)

    @classmethod
    def from_values(cls, values: Any, origin: str) -> Self:
        if not isinstance(values, dict):
            raise InputError(f"{origin}: expected the keys {', '.join(cls.model_fields)}")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = "; ".join(_describe(problem) for problem in error.errors()[:5])
            raise InputError(f"{origin}: {problems}") from error

    def to_yaml(self) -> str:
        text = io.StringIO()
        writer = YAML(typ="safe", pure=True)
        writer.representer.sort_base_mapping_type_on_output = False
        writer.dump(self.model_dump(mode="json", exclude_defaults=True), text)
        return text.getvalue()


def load_yaml(path: Path | str) -> Any:
    try:
        with open(path, "rb") as file:
            return parse_yaml(file.read(MAX_YAML_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def parse_yaml(text: str | bytes, origin: str) -> Any:
    if len(text) > MAX_YAML_BYTES:
        raise InputError(f"{origin}: larger than the limit of {MAX_YAML_BYTES} bytes")
    try:
        values = YAML(typ="safe", pure=True).load(text)
    except RecursionError as error:
        raise InputError(f"{origin}: nested too deeply") from error
    except (YAMLError, ValueError, TypeError) as error:
        raise InputError(f"{origin}: not valid YAML: {error}") from error
    _refuse_alias_bomb(values, origin)
    return values


def _refuse_alias_bomb(values: Any, origin: str) -> None:
    """Aliases let a small file stand for billions of values."""
    pending = [values]
    for value in pending:
        if isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
        if len(pending) > MAX_YAML_VALUES:
            raise InputError(f"{origin}: holds more than the limit of {MAX_YAML_VALUES} values")


def _describe(problem: Any) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        return f"{key}: unknown key"
    if problem["type"] == "missing":
        return f"{key}: missing"
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    return f"{key}: {problem['msg'].lower()}, got {repr(problem['input'])[:60]}"
