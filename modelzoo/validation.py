"""Pydantic's complaints as one sentence."""

import reprlib
from collections.abc import Iterable

from pydantic import ValidationError

from analysis.errors import unknown_name

UNKNOWN = {"extra_forbidden", "unexpected_keyword_argument"}


def describe_problem(error: ValidationError, kind: str, known: Iterable[str]) -> str:
    """Describe the first problem. A misspelt `kind` of name comes first, as it explains others."""
    problem = min(error.errors(), key=lambda problem: problem["type"] not in UNKNOWN)
    key = str(problem["loc"][0]) if problem["loc"] else None
    message = problem["msg"].removeprefix("Value error, ").removesuffix(".")
    if key is None:
        return message if message.endswith("?") else f"{message}."
    if problem["type"] in UNKNOWN:
        return unknown_name(kind, key, known)
    if problem["type"] == "missing":
        return f"the {kind} {key!r} is missing."
    return f"{key!r} cannot be {reprlib.repr(problem['input'])}: {message[0].lower()}{message[1:]}."
