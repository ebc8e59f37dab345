"""What every reader returns."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from textdim.errors import TextdimError

Row = Sequence[Any]


@dataclass(frozen=True)
class Table:
    origin: str
    """The file, as messages name it."""
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    """Starts a new pass. An empty cell is None."""
    schema: Any = None
    """The Arrow schema, if the format has one."""
    notes: tuple[str, ...] = ()
    """Sentences for a summary, on the files that were skipped."""

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that exists, whatever its case and spaces."""
        for name in names:
            alike = [at for at, column in enumerate(self.columns) if key(column) == key(name)]
            exact = [at for at in alike if self.columns[at] == name]
            if len(exact or alike) > 1:
                raise TextdimError(f"{self.origin} has several columns named {name}. Rename one.")
            if alike:
                return (exact or alike)[0]
        return None

    def require(self, name: str, advice: str = "") -> int:
        if (position := self.find(name)) is None:
            listed = ", ".join(filter(None, self.columns))
            raise TextdimError(
                f"{self.origin} has no column {name}. It has: {listed}. {advice}".strip()
            )
        return position


@dataclass(frozen=True)
class Hints:
    """What the user says about a file."""

    text_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    escape_character: str | None = None
    quoting: bool | None = None
    file_pattern: str | None = None
    other_columns: tuple[str, ...] = ()
    """Column names from other settings, which help to identify the header."""

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Take the read options from a config section or from the command's arguments."""
        names = {field.name for field in fields(cls)}
        return cls(**{name: settings[name] for name in names & settings.keys()})


def format_option(name: str, value: str) -> str:
    """Spell a read option for a message that the command and the workflow share."""
    return f"--{name.replace('_', '-')} {value} (in a config, `{name}: {value}`)"


def key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
