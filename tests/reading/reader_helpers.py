"""Write a file and read it back. The texts are model-written."""

from textdim.reading.files import open_table
from textdim.reading.table import Hints

PROSE = "The ferry left before dawn, and the passengers stayed near the heater until it was light."


def write_files(directory, contents):
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory


def read_rows(path, **options):
    """Return the column names, followed by the rows."""
    table = open_table(path, Hints(**options))
    return [table.columns, *map(list, table.rows())]


def write_and_read(directory, name, content, **options):
    return read_rows(write_files(directory, {name: content}) / name, **options)
