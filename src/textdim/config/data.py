"""Where texts come from, and how they are labelled."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import Field, PositiveInt, field_validator, model_validator

from textdim.config.base import Section

_SECRET = re.compile("token|key|sig|secret|password|credential|auth", re.IGNORECASE)


class Source(Section):
    format: str
    path: str | None = None
    """A file, a directory, or `hf://datasets/owner/name`, used in place of the download."""
    url: str | None = None
    """A mirror, used in place of the published source. `$NAME` reads an environment variable."""
    sha256: str | None = None
    """The checksum that the file must have."""
    encoding: str | None = None
    """A text file's encoding. Unset, it is detected."""
    sheet: str | None = None
    """The sheet to read, if a workbook has several tables."""
    escape_character: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    """The character before a quote inside a CSV value, such as Spark's backslash."""
    quoting: bool | None = None
    """Whether quotes enclose CSV or TSV values. Unset, true for CSV and detected for TSV."""
    file_pattern: str | None = None
    """A glob that selects the files of a directory, such as `data/train-*.parquet`."""

    @property
    def on_hub(self) -> bool:
        return (self.path or "").startswith("hf://")

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        """A config is copied into results and reports."""
        parts = urlsplit(url or "")
        secrets = [value for key, value in parse_qsl(parts.query) if _SECRET.search(key)]
        if any(item and item[0] != "$" for item in [parts.password or parts.username, *secrets]):
            raise ValueError(
                "this holds a password or token, which results and reports would show. Put that "
                "in an environment variable, and write $NAME in its place"
            )
        return url

    @model_validator(mode="after")
    def _tables_have_a_place(self) -> Self:
        if self.format == "table" and not (self.path or self.url):
            raise ValueError("a table needs a `path` or a `url`")
        if self.on_hub and self.sha256:
            raise ValueError("pin a hub data set with `@commit` after its name, not `sha256`")
        return self

    @model_validator(mode="after")
    def _only_tables_are_described(self) -> Self:
        keys: tuple[str, ...] = ("text_column", "id_column", "group_column", "encoding", "sheet")
        keys += ("escape_character", "quoting", "file_pattern")
        given = [key for key in keys if getattr(self, key, None) is not None]
        if given and self.format != "table":
            raise ValueError(f"`{given[0]}` is for your own file: add the line `format: table`")
        return self


class Corpus(Source):
    format: Literal["coling", "table"] = "coling"
    """COLING's dev split, or `table` for your own texts in any file format."""
    text_column: str | None = None
    """The column of texts. Unset, an obvious one is found."""
    id_column: str | Literal[False] | None = None
    """A column of unique ids, or `false` for row numbers. Unset, `id` if there is one."""
    group_column: str | None = None
    """The column whose groups are compared. Unset, `domain` or `group` if there is one."""
    unit_column: str | None = None
    """The resampling unit, such as author: texts that share one are not independent."""
    numeric_columns: list[str] = []
    """Columns of numbers to correlate with ID."""
    sample: PositiveInt | None = None
    """Draw this many texts, spread as evenly over the strata as they allow."""
    strata: list[str] = ["domain", "human"]
    """The columns whose combinations are the strata."""


class Levels(Source):
    format: Literal["onestopenglish", "table"] = "onestopenglish"
    """OneStopEnglish, or a table with `text`, `article` and `level`."""


class Prompts(Source):
    format: Literal["raid", "table"] = "raid"
    """RAID, or a table with `prompt`, or with `chat` and `continuation`."""


class Condition(Section):
    column: str = "generator"
    """The corpus column to look at. If the corpus has no values in it, every row counts."""
    values: list[str] = ["human"]
    """The values that count."""

    @field_validator("values", mode="before")
    @classmethod
    def _booleans_are_labels_too(cls, values: object) -> object:
        if not isinstance(values, list):
            return values
        return [str(value).lower() if isinstance(value, bool) else value for value in values]


class Grouping(Section):
    name: str
    """The name shown in tables and figures."""
    members: list[str]
    """The values that belong to it."""


class Data(Section):
    corpus: Corpus = Corpus()
    """The main corpus."""
    levels: Levels = Levels()
    """Articles written at several reading levels."""
    prompts: Prompts = Prompts()
    """Prompts for generation."""
    human: Condition = Condition()
    """The rows that studies of human texts use."""
    groups: list[Grouping] = []
    """Genre groups of the corpus's domains, in the order shown."""
    families: list[Grouping] = []
    """Families of the corpus's generators. An unlisted generator is its own family."""
    model_written: bool = False
    """Label every result as made from model-written texts, and as no evidence."""

    @model_validator(mode="after")
    def _memberships_are_unique(self) -> Self:
        for key, groupings in (("groups", self.groups), ("families", self.families)):
            members = [member for grouping in groupings for member in grouping.members]
            if repeated := [member for member in members if members.count(member) > 1]:
                raise ValueError(f"`{key}` lists {repeated[0]} twice")
        return self
