"""Draw a study's figures into `figures/<study>/`, as PNG and PDF."""

import textwrap
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import matplotlib

from textdim.pipeline.stamps import write_json
from textdim.report import style
from textdim.report.marks import footnote
from textdim.report.results import Results


def draw_study(name: str, tables: Path, folder: Path) -> None:
    results = Results(tables)
    folder.mkdir(parents=True, exist_ok=True)
    skipped = results.about.get("skipped")
    lines = [
        results.about["title"],
        f"Skipped: {skipped}." if skipped else results.about["caption"],
    ]
    caption = "\n\n".join(
        textwrap.fill(line, 80) for line in [*lines, results.about["notice"]] if line
    )
    (folder / "caption.txt").write_text(caption + "\n", encoding="utf-8")
    if skipped:
        return
    module = f"textdim.report.figures.{name}"
    with matplotlib.rc_context(style.RC):
        figures = import_module(module).draw(results) if find_spec(module) else {}
        for stem, figure in figures.items():
            if notice := results.about["notice"]:
                footnote(figure, notice)
            figure.savefig(folder / f"{stem}.png")
            figure.savefig(folder / f"{stem}.pdf", metadata={"CreationDate": None})
    write_json(folder / "figures.json", list(figures))
