"""OneStopEnglish (Vajjala and Lučić 2018): news articles rewritten for three reading levels."""

import logging
import re
import unicodedata
import zipfile
from pathlib import Path

import polars as pl

from textdim.errors import TextdimError

_ROOT = "Texts-SeparatedByReadingLevel/"
# The outer Int-Txt lost its apostrophes, quotes and dashes. The nested one matches the others.
_FOLDERS = {"Ele-Txt": "elementary", "Int-Txt/Int-Txt": "intermediate", "Adv-Txt": "advanced"}
_TEXT_FILE = re.compile(
    rf"(?:^|/)(?P<folder>{'|'.join(_FOLDERS)})/(?P<article>[^/.][^/]*?) *-(?:ele|int|adv)\.txt$"
)
_ENCODINGS = {("WNL Ships noise", "intermediate"): "cp1252"}
_MISFILED, _ITS_ORIGINAL = ("Royal Baby", "elementary"), ("Skydiver", "elementary")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def read_onestopenglish(path: Path) -> pl.DataFrame:
    """From GitHub's archive, or from a folder with its contents."""
    files = _text_files(path)
    if any(_ROOT in name for name in files):
        files = {name: content for name, content in files.items() if _ROOT in name}
    contents = {
        (match["article"], _FOLDERS[match["folder"]]): content
        for name, content in sorted(files.items())
        if (match := _TEXT_FILE.search(name))
    }
    if missing := set(_FOLDERS.values()) - {level for _, level in contents}:
        raise TextdimError(f"{path} has no {min(missing)} texts. Expected {', '.join(_FOLDERS)}.")
    if _MISFILED in contents and contents[_MISFILED] == contents.get(_ITS_ORIGINAL):
        del contents[_MISFILED]
        logging.getLogger("textdim").info(
            f"Skipped the {_MISFILED[1]} text of {_MISFILED[0]}, a copy of {_ITS_ORIGINAL[0]}."
        )
    rows = [
        (f"{article}-{level}", _decoded(content, article, level, path), article, level)
        for (article, level), content in contents.items()
    ]
    rows.sort(key=lambda row: (row[2], list(_FOLDERS.values()).index(row[3])))
    return pl.DataFrame(rows, schema=["id", "text", "article", "level"], orient="row")


def _text_files(path: Path) -> dict[str, bytes]:
    if path.is_dir():
        return {file.as_posix(): file.read_bytes() for file in path.rglob("*.txt")}
    try:
        with zipfile.ZipFile(path) as archive:
            return {
                name: archive.read(name) for name in filter(_TEXT_FILE.search, archive.namelist())
            }
    except zipfile.BadZipFile as error:
        raise TextdimError(f"{path} is not a whole zip archive: {error}") from error


def _decoded(content: bytes, article: str, level: str, path: Path) -> str:
    try:
        text = content.decode(_ENCODINGS.get((article, level), "utf-8-sig"))
    except UnicodeDecodeError as error:
        raise TextdimError(f"{path}: the {level} text of {article} is not UTF-8.") from error
    # Ligatures are left over from PDFs, and would split ordinary words into rare tokens.
    return _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
