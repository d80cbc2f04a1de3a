"""Tables of text for terminals and notebooks. Users' names stay text in both."""

import html
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

SHOWN_ROWS = 60


def printable(name: Hashable) -> str:
    """On one line, without control characters."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(name))


def _width(text: str) -> int:
    """In terminal columns."""
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def polars_names(names: list[Any]) -> list[Any]:
    """As they are if one column can hold them, and otherwise as strings."""
    return names if set(map(type, names)) in ({str}, {int}) else list(map(str, names))


class Shown(NamedTuple):
    headings: Sequence[str]
    rows: list[list[str]]
    n_hidden: int
    n_text_columns: int = 1  # the first ones, which align left

    @property
    def _note(self) -> str:
        return f"... and {self.n_hidden:,} more" if self.n_hidden else ""

    def as_text(self) -> str:
        rows = [self.headings, *self.rows]
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

        def padded(text: str, column: int) -> str:
            gap = " " * (widths[column] - _width(text))
            return text + gap if column < self.n_text_columns else gap + text

        lines = ["  ".join(padded(text, column) for column, text in enumerate(row)) for row in rows]
        return "\n".join([*lines, self._note]).rstrip()

    def as_html(self) -> str:
        def line(row: Sequence[str], tag: str) -> str:
            sides = ("left" if column < self.n_text_columns else "right" for column in range(len(row)))
            cells = (
                f'<{tag} style="text-align: {side}">{html.escape(text)}</{tag}>'
                for side, text in zip(sides, row, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line(row, "td") for row in self.rows)
        table = f"<table><thead>{line(self.headings, 'th')}</thead><tbody>{body}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{self._note}</div>'  # or notebooks typeset $...$


class Displayed(ABC):
    __slots__ = ()

    @abstractmethod
    def _shown(self) -> Shown: ...

    def __repr__(self) -> str:
        return self._shown().as_text()

    def _repr_html_(self) -> str:
        return self._shown().as_html()
