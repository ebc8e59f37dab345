import csv
import shutil

import polars as pl
import pytest
from planted import PlantedRun
from tiny_run import AWKWARD

from textdim import TextdimError
from textdim.analysis.export import with_interval, write_csv, write_latex
from textdim.pipeline.outdated import note_outdated
from textdim.report.page import build_report
from textdim.report.run_folder import RunFolder


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    run = PlantedRun(tmp_path_factory.mktemp("planted"), 1, size=300)
    run.analyse("genres", "broken", draw=True).analyse("filter")
    run.lines = build_report(run.folder)
    return run


def test_an_unfinished_run_gets_a_report_of_what_it_has(run):
    page = (run.folder / "report.html").read_text()
    claims = pl.read_parquet(run.folder / "claims.parquet")
    assert f"Claims: {len(claims.filter(verdict='reproduced'))} reproduced" in run.lines
    assert "Not run: groups, agreement" in run.lines
    assert run.lines.endswith("report.html")
    assert page.count("data:image/png") == 3
    assert "<b>Model size.</b> Not run." in page
    assert "<script>alert" not in page


def test_results_that_a_failed_run_meant_to_replace_are_left_out(tmp_path):
    run = PlantedRun(tmp_path, 1, size=100).analyse("genres", "reading_level")
    levels = [str(run.folder / "sets/levels.parquet")]
    note_outdated(run.folder, planned=levels, to_make=levels)
    assert list(RunFolder(run.folder).studies) == ["genres"]
    shutil.rmtree(run.folder / "tables/reading_level")
    run.analyse("reading_level")
    assert list(RunFolder(run.folder).studies) == ["genres", "reading_level"]


def test_a_folder_that_is_no_run_is_named(tmp_path):
    with pytest.raises(TextdimError, match=r"has no run\.json"):
        build_report(tmp_path)


def test_exported_text_stays_text(tmp_path):
    table = pl.DataFrame({"a_b": ["=1+1", "@x", r"5% & $\input{x}$"], "value": [-1.5, 2, None]})
    write_csv(table, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1:3] == [["'=1+1", "-1.5"], ["'@x", "2.0"]]
    write_latex(table, tmp_path / "table.tex", None)
    latex = (tmp_path / "table.tex").read_text()
    assert r"=1+1 & $-$1.50 \\" in latex
    assert r"5\% \& \$\textbackslash{}input\{x\}\$ &  \\" in latex


@pytest.mark.slow
@pytest.mark.parametrize("width", [1366, 390])
def test_the_page_in_a_browser(run, width):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        surprises, requests = [], []
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: surprises.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((run.folder / "report.html").as_uri())
        assert page.locator("h2").first.inner_text() == "Verdicts"
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")

        page.locator(".counts input[value='not tested']").uncheck()
        assert page.locator(".claims .not-tested:visible").count() == 0
        assert page.locator(".claims .reproduced:visible").count() > 0

        rows = page.locator("#sample tbody tr:visible")
        page.locator("#sample th", has_text="PHD, main").click()
        assert rows.first.locator("td").first.inner_text() == run.texts.sort("main.phd")["id"][0]
        page.get_by_role("searchbox").fill("text 123.")
        assert rows.locator("td:last-child").all_text_contents() == [f"Text 123. {AWKWARD}"]
        assert not surprises
        assert [url for url in requests if not url.startswith(("file:", "data:"))] == []


def test_the_interval_of_a_large_value_has_no_decimals():
    assert with_interval(200.0, 70.0, 300.0) == "200 [70, 300]"
    assert with_interval(7.0, 0.05, 9.5) == "7.00 [0.050, 9.50]"
