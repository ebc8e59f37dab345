"""The paper's own config, with its sources replaced by tiny ones that a local server hands out."""

import hashlib
import io
import json
import os
import random
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

import numpy as np
import polars as pl
import yaml
from loopback import serving
from tiny import WORDS, save_tiny_model
from tiny_run import ROOT

from textdim.language.parser import fetch_spacy_model

PAPER = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
COMMIT, TOKEN = "c" * 40, "hf_" + "rehearsal" * 4
WIDTH = 12  # Wider random models have a PHD beyond the filter's range.
DOMAINS = [domain for group in PAPER["data"]["groups"] for domain in group["members"][:2]]
SAE_FOLDERS = {16: "average_l0_78", 24: "average_l0_73", 25: "average_l0_116"}
GEMMA = {"num_hidden_layers": 26, "num_key_value_heads": 1, "initializer_range": 0.05}
CHAT = "{{ messages[0].content }}:"
# These do not shrink with the corpus.
SMALLER_STUDIES = {
    "transformations": {"texts": 30},
    "layers": {"texts": 30},
    "features": {"reference_texts": 30},
    "steering": {"prompts": 5, "strengths": [0.25, 1], "per_sign": 1, "new_tokens": 160},
    "temperature": {"prompts": 5, "temperatures": [0.2, 0.8, 2.0], "new_tokens": 160},
}
# sae-lens has Gemma's width built in. It cannot be imported until Python has finished starting.
NARROW_SAES = f"""import sys
def narrow(event, _):
    if event == "cpython.run_file":
        from sae_lens.saes import sae
        real = sae.get_config_overrides
        sae.get_config_overrides = lambda *names: real(*names) | {{"d_in": {WIDTH}}}
if "pin_sae" in " ".join(sys.orig_argv):
    sys.addaudithook(narrow)
"""


def text(seed, words, vocabulary):
    """Sentences of the tiny tokenizer's words, some of which are English."""
    draw = random.Random(seed)
    chosen = draw.choices(
        [*WORDS[:vocabulary], *["we", "be", "to", "he"] * (vocabulary // 12)], k=words
    )
    return " ".join(word + "." * (draw.random() < 0.08) for word in chosen)


def coling(rows):
    generators = ["human", "gpt4", "human", "opt_125m", "7B"]
    return pl.DataFrame(
        {
            "id": f"row-{row}",
            "sub_source": DOMAINS[row % len(DOMAINS)],
            "model": generators[row % len(generators)],
            "text": text(row, 50 + row % 90 if row % 7 == 0 else 145 + row % 40, 30 + row % 6 * 30),
        }
        for row in range(rows)
    )


def data_files(rows):
    corpus, levels = io.BytesIO(), io.BytesIO()
    coling(rows).write_parquet(corpus)
    with zipfile.ZipFile(levels, "w") as archive:
        for level, folder in enumerate(["Ele-Txt", "Int-Txt/Int-Txt", "Adv-Txt"]):
            for article in range(5):
                name = f"Texts-SeparatedByReadingLevel/{folder}/a{article}-{folder[:3].lower()}.txt"
                archive.writestr(f"corpus/{name}", text(article, 170, 50 + 70 * level))
    prompts = pl.DataFrame(
        {"domain": domain, "title": title, "model": model, "prompt": text(domain + title, 6, 99)}
        for domain in PAPER["studies"]["steering"]["domains"]
        for title in ("one", "two")
        for model in ("gpt4", "mpt")
    )
    return {
        "/dev.parquet": corpus.getvalue(),
        "/levels.zip": levels.getvalue(),
        "/train_none.csv": prompts.write_csv().encode(),
    }


def repositories(folder):
    """Files by repository and path."""
    found = {}
    for seed, (name, model) in enumerate(PAPER["models"].items()):
        kind = {"gemma": "gemma2", "qwen": "qwen2"}.get(family := name.split("-")[0], family)
        sizes = {"hidden_size": WIDTH, "num_attention_heads": 1 if kind == "gemma2" else 2}
        sizes |= GEMMA if kind == "gemma2" else {}
        saved = save_tiny_model(kind, folder / name, seed, **sizes)
        (saved / "chat_template.jinja").write_text(CHAT)
        found[model["id"]] = {file.name: file.read_bytes() for file in saved.iterdir()}
    found["google/gemma-scope-2b-pt-res"] = {
        f"layer_{layer}/width_16k/{name}/params.npz": gemma_scope(layer)
        for layer, name in SAE_FOLDERS.items()
    }
    return found


def gemma_scope(layer, features=16_384):
    """Many random directions reconstruct any state, so it passes the check of fit."""
    directions = np.random.default_rng(layer).normal(size=(features, WIDTH)).astype("float32")
    file, zeros = io.BytesIO(), np.zeros(features, "float32")
    decoder = directions * 2 / features
    np.savez(
        file, W_enc=directions.T, W_dec=decoder, b_enc=zeros, b_dec=zeros[:WIDTH], threshold=zeros
    )
    return file.getvalue()


class Rehearsal:
    def __init__(self, folder, rows, **overlay):
        self.folder, self.results = folder, folder / "results/paper"
        self.data, self.repositories = data_files(rows), repositories(folder / "saved")
        self.overlay = {"studies": SMALLER_STUDIES, **overlay}
        self.requests, self.online = [], True
        (folder / "startup").mkdir()
        (folder / "startup/sitecustomize.py").write_text(NARROW_SAES)
        parser, assets = fetch_spacy_model(), folder / "cache/assets/textdim"
        assets.mkdir(parents=True)
        (assets / parser.name).symlink_to(parser)

    def respond(self, address):
        self.requests.append(address)
        path = unquote(urlsplit(address).path)
        if not self.online:
            return 503, {}, b""
        if path in self.data:
            return 200, {}, self.data[path]
        parts = path.removeprefix("/api/models").strip("/").split("/")
        if (files := self.repositories.get("/".join(parts[:2]))) is None:
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        if parts[2] != "resolve":
            listing = [
                {"type": "file", "path": name, "size": len(content), "oid": _digest(content)}
                for name, content in files.items()
            ]
            return 200, {}, json.dumps(listing).encode()
        if (content := files.get("/".join(parts[4:]))) is None:
            return 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT}, b""
        return 200, {"X-Repo-Commit": COMMIT, "ETag": _digest(content)}, content

    @contextmanager
    def served(self):
        with serving(self.respond) as self.url:
            names = zip(("corpus", "levels", "prompts"), self.data, strict=True)
            sources = {name: {"url": f"{self.url}{file}?token=$HF_TOKEN"} for name, file in names}
            compute = {"model_cache": "cache", **self.overlay.get("compute", {})}
            config = self.overlay | {"data": sources, "compute": compute}
            (self.folder / "sources.yaml").write_text(yaml.safe_dump(config))
            yield self

    def call(self, module, *arguments):
        variables = {"HF_ENDPOINT": self.url, "HF_TOKEN": TOKEN, "HF_HOME": "home"}
        done = subprocess.run(
            [sys.executable, "-m", module, *map(str, arguments), "--configfile", "sources.yaml"],
            cwd=self.folder,
            env=os.environ | variables | {"PYTHONPATH": str(self.folder / "startup")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-5000:]
        return done.stdout

    def snakemake(self, *arguments):
        return self.call("snakemake", *arguments, "-s", ROOT / "Snakefile", "--cores", "all")


def _digest(content):
    return hashlib.sha1(content).hexdigest()
