"""A run whose per-text values are made up, with the paper's effects planted, reversed or absent."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import yaml
from snakemake.utils import update_config
from tiny_run import AWKWARD, ROOT

from textdim.analysis.store import run_study
from textdim.config.checks import checked_config
from textdim.geometry.settings import EV_RANKS
from textdim.language.columns import METRIC_COLUMNS
from textdim.pipeline.join import with_groupings
from textdim.pipeline.plan import Plan
from textdim.pipeline.run_record import run_record
from textdim.pipeline.stamps import write_json
from textdim.pipeline.study_plan import StudyPlan
from textdim.report.draw import draw_study
from textdim.scoring.columns import ESTIMATORS, ISOTROPY
from textdim.scoring.flags import with_flags

DOMAINS = ["arxiv", "pubmed", "cnn", "xsum", "wp", "cmv", AWKWARD]
SMALL = {
    "models": {"main": {"id": "some/decoder"}, "next": {"id": "some/larger"}},
    "encoders": ["main", "roberta"],
    "primary": "main",
    "scores": {"literal": False},
    "studies": {"model_size": {"models": ["main", "next"]}},
}


class PlantedRun:
    """`effect` is 1 for the paper's directions, -1 for their opposites and 0 for noise."""

    def __init__(self, folder, effect, overlay=SMALL, size=2000):
        raw = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
        update_config(raw, overlay)
        self.config, self.effect = checked_config(raw), effect
        self.plan = Plan(self.config, ROOT / "scripts")
        self.root, self.folder = folder, folder / self.plan.results
        self.rng = np.random.default_rng(1)
        (self.folder / "sets").mkdir(parents=True)
        write_json(self.folder / "run.json", run_record(self.config))
        self.texts = self._corpus(size)
        self.texts.write_parquet(self.folder / "texts.parquet")
        self._side_sets()

    def analyse(self, *studies, draw=False):
        plan = StudyPlan(self.plan)
        for study in studies:
            wildcards = SimpleNamespace(study=study)
            files = {name: str(self.root / path) for name, path in plan.inputs(wildcards).items()}
            run_study(study, plan.analyse(wildcards), files, self.folder / "tables" / study)
            if draw:
                draw_study(study, self.folder / "tables" / study, self.folder / "figures" / study)
        return self

    def table(self, study, name):
        return pl.read_parquet(Path(self.folder, "tables", study, f"{name}.parquet"))

    def _corpus(self, size):
        effect, index = self.effect, np.arange(size)

        def noise():
            return self.rng.normal(size=size)

        domain = index % len(DOMAINS)
        tokens = self.rng.integers(60, 600, size)
        signal = noise()
        phd = (
            9
            + effect * (np.minimum(domain // 2, 2) - 1)
            + signal * np.where(tokens < 150, 2.0**effect, 1)
        )
        columns = {
            "id": index.astype(str),
            "text": [f"Text {row}. {AWKWARD}" for row in index],
            "domain": np.array(DOMAINS)[domain],
            "generator": np.where(index % 3, "human", "gpt4"),
            "human": index % 3 > 0,
            **{name: noise() for name in METRIC_COLUMNS},
            "gzip_ratio": 0.5 + 0.03 * (effect * signal + noise()),
            "syntactic_diversity": (effect < 0) * signal + noise(),
        }
        for model in self.config.encoders:
            values = {name: phd + 0.3 * noise() for name in ESTIMATORS}
            values |= {"phd_matched": values["phd"] - 1}
            if self.config.scores.literal:
                values |= {f"{name}_literal": values[name] + 2 for name in ESTIMATORS}
            values |= {name: noise() for name in (*ISOTROPY, "entropy", "nn_same_share")}
            values |= {f"ev{k}": noise() - (k == 60) * effect * signal for k in EV_RANKS}
            values |= {
                "cross_entropy": 4 + effect * signal / 2 + noise() / 2,
                "nn_same_token": 5 - effect + noise(),
                "nn_other_token": 5 + noise(),
                "n_tokens": tokens,
                "n_points": tokens,
                "truncated": tokens > 512,
                "reason": pl.Series([None] * size, dtype=pl.String),
            }
            columns |= {f"{model}.{name}": value for name, value in values.items()}
        data = self.config.data.model_dump()
        texts = with_groupings(pl.DataFrame(columns), data["groups"], data["families"])
        return with_flags(texts, **self.plan.filter)

    def _side_sets(self):
        def scores(rows, shift):
            phd = 9 + self.effect * rows.select(shift).to_series() + self.rng.normal(size=len(rows))
            fixed = {"n_tokens": 200, "width": 8, "n_layers": 4, "n_outliers": 0}
            return rows.with_columns(phd=phd, phd_matched=phd - 1, **fixed)

        def crossed(rows, **conditions):
            for name, values in conditions.items():
                rows = rows.join(pl.DataFrame({name: values}), how="cross")
            return rows

        some, encoders = self.texts.head(300).select("id"), self.config.encoders
        ladder = self.config.studies.model_size.models or ["none"]
        levels = ["advanced", "elementary", "intermediate"]
        kinds = ["homoglyphs", "word_homoglyphs", "shuffled_letters"]
        sets = {
            "levels": scores(
                crossed(some.rename({"id": "article"}), level=levels),
                pl.col("level").replace_strict(levels, [2, 0, 1]),
            ),
            "model_size": scores(
                crossed(some, model=ladder),
                pl.col("model").replace_strict(ladder, range(len(ladder))),
            ),
            "transformations": scores(
                crossed(some.with_columns(source_id="id"), model=encoders, transformation=kinds),
                pl.repeat(1, pl.len()),
            ),
            "layers": scores(crossed(some, model=encoders, layer=[1, 4]), pl.col("layer")),
        }
        for name, rows in sets.items():
            rows.write_parquet(self.folder / f"sets/{name}.parquet")
