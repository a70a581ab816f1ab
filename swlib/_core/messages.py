"""Notes and error messages as records, rendered for Python, the command and a paper."""

from collections.abc import Callable
from dataclasses import dataclass
from string.templatelib import Template, convert
from typing import Any, Self


@dataclass(frozen=True)
class Option:
    """A keyword argument that a message recommends; the command shows it as a flag."""

    name: str
    value: Any

    def __str__(self) -> str:
        value = f'"{self.value}"' if isinstance(self.value, str) else self.value
        return f"`{self.name}={value}`"


class Message(str):
    """Text that keeps its `Option` records. Its string value is the rendering for Python.

    Pass one to an exception, or append one to a list of notes. Interpolate messages with
    t-strings: an f-string or `+` gives a plain string without the records.

    Parameters
    ----------
    template
        The text. Interpolated options and messages stay structured; other values are formatted.
    methods
        For a note on a change to the input, its sentence in the methods paragraph.
    """

    parts: tuple[str | Option, ...]
    methods: str | None

    def __new__(cls, template: Template | str, *, methods: str | None = None) -> Self:
        parts: list[str | Option] = []
        for item in [template] if isinstance(template, str) else template:
            value = item if isinstance(item, str) else convert(item.value, item.conversion)
            if isinstance(value, Message):
                parts += value.parts
            elif isinstance(value, Option):
                parts.append(value)
            else:
                parts.append(format(value, "" if isinstance(item, str) else item.format_spec))
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts, message.methods = tuple(parts), methods
        return message


def describe_change(change: str, advice: Template | str = "") -> Message:
    """Return the note for a `change` to the input, such as "dropped 2 self-loops".

    `advice`, which includes its leading punctuation, is left out of the methods paragraph.
    """
    sentence = change[0].upper() + change[1:]
    return Message(t"{sentence}{Message(advice)}.", methods=f"We {change}.")


def get_error_message(error: BaseException) -> Message:
    """Return the message of `error`, with its records if it has any."""
    has_records = len(error.args) == 1 and isinstance(error.args[0], Message)
    return error.args[0] if has_records else Message(str(error))


def render_message(message: str, format_option: Callable[[Option], str]) -> Message:
    """Return `message` with each option rendered by `format_option`."""
    record = message if isinstance(message, Message) else Message(message)
    parts = (format_option(part) if isinstance(part, Option) else part for part in record.parts)
    return Message("".join(parts), methods=record.methods)
