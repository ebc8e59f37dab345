"""From a few lines of config to the corpus table."""

import json
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import polars as pl
import pytest
from huggingface_hub import constants
from pydantic import ValidationError

from textdim.config.data import Data
from textdim.corpora.formats import read_data_set
from textdim.errors import TextdimError
from textdim.pipeline.join import with_groupings

ESSAYS = """Nr;Essay;Genre;Author;Grade;By person;kept
007;Cafe\u0301;news ;a1;1,5;TRUE;x
008;"Two\r\nlines";news;a1;n/a;FALSE;x
009;;;a2;12;TRUE;y
"""


def data_set(path, role="corpus", human=None, **settings):
    data = Data(**{role: {"format": "table", "path": str(path), **settings}}, human=human or {})
    label = data.human.model_dump() if role == "corpus" else None
    return read_data_set(role, getattr(data, role).model_dump(), label)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "a.csv").write_bytes(content.encode())
        return tmp_path / "a.csv"

    return save


def test_the_named_columns_become_the_corpus(saved, caplog):
    texts, record = data_set(
        saved(ESSAYS),
        human={"column": "by person", "values": [True]},
        id_column="nr",
        group_column="genre",
        unit_column="author",
        numeric_columns=["grade"],
    )
    assert texts.to_dict(as_series=False) == {
        "id": ["007", "008", "009"],
        "text": ["Café", "Two\nlines", None],
        "domain": ["news", "news", "(none)"],
        "generator": [None] * 3,
        "human": [True, False, True],
        "unit": ["a1", "a1", "a2"],
        "numeric.grade": [1.5, None, 12.0],
    }
    assert record["sha256"] == sha256(ESSAYS.encode()).hexdigest()
    assert "no text, such as id '009'" in caplog.text


def test_a_bare_table_is_one_group_of_human_texts(saved):
    assert data_set(saved("text\na\nb\n"))[0].rows() == [
        ("1", "a", "all", None, True),
        ("2", "b", "all", None, True),
    ]


def test_strata_may_be_the_files_own_columns(saved):
    texts, _ = data_set(saved("text,kept\n" + "a,x\n" * 30 + "b,y\n"), sample=2, strata=["kept"])
    assert texts["text"].to_list() == ["a", "b"]
    assert "kept" not in texts


def test_repeated_ids_can_give_way_to_row_numbers(saved):
    assert data_set(saved("id,text\n1,a\n1,b\n"), id_column=False)[0]["id"].to_list() == ["1", "2"]


def test_one_column_of_prompts_serves_both_kinds_of_model(saved):
    assert data_set(saved("Prompt\nOnce\n"), "prompts")[0].rows() == [("1", "Once", "Once", "all")]


def test_labels_that_look_alike_are_pointed_out(saved, caplog):
    data_set(saved("group,text\nNews,a\nnews,b\n"))
    assert "'News' and 'news' count as two" in caplog.text


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("id,text\n1,a\n1,b\n", {}, r"id '1' is on several data rows \(1, 2\)"),
        ("id,text\n1,a\n,b\n", {}, "data row 2 has no id"),
        ("id,text\n", {}, "has no texts"),
        ("id,text\n1,\n", {}, "text column is empty"),
        ("text,Text \na,b\n", {"text_column": "TEXT"}, "several columns named TEXT"),
        (ESSAYS, {"group_column": "topic"}, "no column topic. It has: Nr, Essay.*group_column"),
        (ESSAYS, {"human": {"column": "label"}}, "no column label.*data.human.column"),
        ("text;n\na;1,234\n", {"numeric_columns": ["n"]}, "row 1 has '1,234' in the numeric"),
        ("chat\na\n", {"role": "prompts"}, "no column prompt.*both `chat` and `continuation`"),
        (ESSAYS, {"role": "levels"}, "no column text"),
        (ESSAYS, {"format": "coling"}, "add the line `format: table`.*`data.corpus`"),
        (ESSAYS, {"format": "raid", "role": "prompts"}, "`format: table`.*`data.prompts`"),
        (ESSAYS, {"format": "onestopenglish", "role": "levels"}, "`format: table`.*`data.levels`"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(saved, content, settings, message):
    with pytest.raises(TextdimError, match=f"a.csv.*{message}"):
        data_set(saved(content), **settings)


def test_naming_a_column_of_the_papers_corpus_asks_for_the_format():
    with pytest.raises(ValidationError, match="add the line `format: table`"):
        Data(corpus={"path": "a.csv", "text_column": "essay"})


def test_the_papers_corpus_lends_its_further_columns(saved):
    content = "id,sub_source,model,label,text\n1,wp,gpt4,0,a\n2,wp,human,1,b\n"
    texts, _ = data_set(saved(content), format="coling", human={"column": "label", "values": [0]})
    assert texts.rows() == [("1", "a", "wp", "gpt4", True), ("2", "b", "wp", "human", False)]


COMMIT = "c0ffee" * 6 + "c0de"
HUB_FILES = {
    "README.md": b"# Essays",
    "data/test-00000-of-00001.csv": b"id,text\n009,c\n",
    "data/train-00000-of-00002.csv": b"id,text\n007,a\n",
    "data/train-00001-of-00002.csv": b"text,id\nb,008\n",
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix(f"/datasets/lab/essays/resolve/{COMMIT}/")
        info = {
            "id": "lab/essays",
            "sha": COMMIT,
            "siblings": [{"rfilename": n} for n in HUB_FILES],
        }
        is_info = self.path.removesuffix("/revision/v1") == "/api/datasets/lab/essays"
        body = json.dumps(info).encode() if is_info else HUB_FILES.get(name, b"")
        self.send_response(200 if body else 404)
        if not body:
            error = "RevisionNotFound" if "/revision/" in self.path else "RepoNotFound"
            self.send_header("X-Error-Code", error)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        endpoint, send = f"http://127.0.0.1:{server.server_port}", httpx2.Client.send
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)

        def send_to_loopback(client, request, **options):
            assert str(request.url).startswith(endpoint)
            return send(client, request, **options)

        monkeypatch.setattr(httpx2.Client, "send", send_to_loopback)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield
        server.shutdown()


@pytest.mark.usefixtures("hub")
@pytest.mark.parametrize("name", ["lab/essays", "lab/essays@v1"])
def test_a_hub_data_set_is_read_at_one_recorded_commit(name):
    texts, record = data_set(f"hf://datasets/{name}/data/train-*.csv")
    assert texts.select(pl.col("id", "text")).rows() == [("007", "a"), ("008", "b")]
    assert record["revision"] == COMMIT
    assert record["files"] == list(HUB_FILES)[2:]


@pytest.mark.usefixtures("hub")
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lab/essays", r"test-\*.csv\n  hf://datasets/lab/essays/data/train-\*.csv"),
        ("lab/essays@v2", "no such revision"),
        ("lab/poems", "no data set that the hub shows you"),
        ("essays", "not of the form"),
    ],
)
def test_a_hub_path_that_names_no_single_table_says_why(name, message):
    with pytest.raises(TextdimError, match=message):
        data_set(f"hf://datasets/{name}")


def test_labels_that_make_no_text_human_are_listed(saved, caplog):
    data_set(saved("text,generator\na,Human-written\nb,gpt4\n"))
    assert "holds ['Human-written', 'gpt4']" in caplog.text


def test_a_member_matches_in_any_letter_case():
    texts = pl.DataFrame({"domain": ["Novel", "poem"], "generator": ["GPT4", "other"]})
    groups, families = ([{"name": "A", "members": [member]}] for member in ("novel", "gpt4"))
    labels = with_groupings(texts, groups, families)["group", "family"]
    assert labels.rows() == [("A", "A"), (None, "other")]
