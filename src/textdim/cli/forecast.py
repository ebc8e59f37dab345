"""`textdim plan`: what a config will fetch, and what its run needs on this machine."""

import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from huggingface_hub import constants
from huggingface_hub.utils.tqdm import disable_progress_bars
from snakemake.utils import available_cpu_count
from tabulate import tabulate

from textdim.corpora.download import download_size
from textdim.corpora.formats import read_data_set
from textdim.errors import TextdimError
from textdim.models.hardware import default_device, native_dtype, verify_gpus
from textdim.models.hub import pin_model, size_before_download
from textdim.models.size import bytes_per_value
from textdim.pipeline import workload
from textdim.pipeline.capacity import get_local_capacity, get_main_memory_bytes
from textdim.pipeline.gpus import local_gpus
from textdim.pipeline.model_fit import ModelFit, format_encoder_error, format_exclusion
from textdim.pipeline.model_tasks import ModelTasks
from textdim.pipeline.needs import gpus_for
from textdim.pipeline.plan import Plan, download_name, source_url
from textdim.pipeline.stamps import corpus_size
from textdim.pipeline.text_sets import CORPUS
from textdim.products import fast_products
from textdim.reading.hub import check_data_set
from textdim.sae.sources import check_published

# A text's values are stored in its shard and in the joined table, and the text twice, compressed.
_BYTES_PER_TEXT, _BYTES_PER_CHARACTER = 4000, 1


class Forecast:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.config = plan, plan.config
        self.problems: list[str] = []
        self.corpus = workload.CorpusSize()
        self.guessed = True
        self.notes: list[str] = []
        self.tasks, self.fit = ModelTasks(plan), ModelFit(plan, native_dtype)
        self.sizes = self.fit.sizes
        self.excluded_stages: set[tuple[str, str]] = set()
        self.sources: list[tuple[str, str, str]] = []
        self.disk: dict[str, tuple[str, float]] = {}
        """By the setting that moves or shrinks it: a folder, and the bytes that it gains."""
        self.cards = local_gpus()
        self.capacity = get_local_capacity()
        self.cores = available_cpu_count()

    def describe(self) -> str:
        can_use_gpus = self._check_gpus()
        with disable_progress_bars():
            self._check_models()
            self._check_data()
            self._check_saes()
        stages = self._stage_table() if can_use_gpus else ""
        parts = [self._machine(), tabulate(self.sources, ["Setting", "Source", "To download"])]
        parts += [stages, self._disk_table(), "\n".join(self.notes)]
        return "\n\n".join(filter(None, parts))

    @contextmanager
    def _checking(self, setting: str, source: str) -> Iterator[None]:
        try:
            yield
        except TextdimError as error:
            self.sources.append((setting, source, "failed"))
            self.problems.append(f"{setting}: {error}")

    def _check_gpus(self) -> bool:
        try:
            verify_gpus(len(self.cards))
        except TextdimError as error:
            self.problems.append(str(error))
            return False
        return True

    def _check_models(self) -> None:
        total = 0
        for name in self.plan.used_models:
            model = self.config.models[name]
            with self._checking(f"models.{name}", model.id):
                self.sizes[name], missing = size_before_download(
                    pin_model(model.id, model.revision)
                )
                will_run = self._check_fit(name)
                status = _bytes(missing) if will_run else "nothing: it does not fit"
                self.sources.append((f"models.{name}", model.id, status))
                total += missing if will_run else 0
        self.disk["compute.model_cache"] = constants.HF_HUB_CACHE, total

    def _check_fit(self, model: str) -> bool:
        """Record the stages that `model` is too large for, and return whether any other remains."""
        stages = workload.model_stages(self.config, self.corpus)
        names = [stage.name for stage in stages if stage.model == model]
        for name in names:
            task = self.tasks.build_task(name, model)
            if exclusion := self.fit.decide_exclusion(task, self.capacity):
                self.excluded_stages.add((name, model))
                messages = self.notes if task.study else self.problems
                message = (
                    format_exclusion(task, exclusion)
                    if task.study
                    else format_encoder_error(model, exclusion)
                )
                if message not in messages:
                    messages.append(message)
        return any((name, model) not in self.excluded_stages for name in names)

    def _check_data(self) -> None:
        total = 0
        for name in self.plan.used_data_sets:
            source = self.plan.source(name)
            with self._checking(f"data.{name}", source.path or source_url(source)):
                file = None if source.path else Path(self.config.compute.downloads)
                file = file and file / download_name(source)
                missing: int | None = 0
                if source.on_hub:
                    missing = check_data_set(source.path or "")
                elif file and not file.exists():
                    missing = download_size(source_url(source))
                else:
                    self._read(name, source.model_dump(), file)
                shown = source.path or source_url(source).rpartition("/")[2]
                self.sources.append((f"data.{name}", shown, _bytes(missing)))
                total += missing or 0
        if self.guessed and (sample := self.config.data.corpus.sample):
            self.corpus = workload.CorpusSize(sample, sample // 2)
        self.disk["compute.downloads"] = self.config.compute.downloads, total

    def _read(self, name: str, source: Mapping[str, object], file: Path | None) -> None:
        human = self.config.data.human.model_dump() if name == CORPUS else None
        texts, _ = read_data_set(name, source, human, self.config.seed, file)
        if human:
            self.corpus, self.guessed = workload.CorpusSize(**corpus_size(texts)), False

    def _check_saes(self) -> None:
        for name, sae in self.config.used_saes.items():
            with self._checking(f"saes.{name}", sae.path or f"{sae.release}/{sae.id}"):
                if sae.path and not Path(sae.path, "cfg.json").expanduser().is_file():
                    raise TextdimError(f"{sae.path} is no folder with a cfg.json.")
                if sae.release and not sae.path:
                    check_published(sae.release, sae.id or "")
                    self.sources.append((f"saes.{name}", f"{sae.release}/{sae.id}", _bytes(None)))

    def _dtype(self, model: str) -> str:
        return self.fit.resolve_dtype(model, self.capacity)

    def _machine(self) -> str:
        cards = " + ".join(map(_bytes, self.cards.values()))
        return (
            f"This machine: {self.cores} cores, {_bytes(get_main_memory_bytes())} of memory, "
            f"{f'GPUs of {cards}' if cards else 'no GPU'}. `dtype: auto` is {native_dtype()}.\n"
            f"The corpus: {self.corpus.texts:,} texts of about {self.corpus.tokens:,.0f} tokens"
            + (", which is a guess until it is downloaded." if self.guessed else ".")
        )

    def _stage_table(self) -> str:
        speeds = {dtype: _operations_per_second(dtype) for dtype in map(self._dtype, self.sizes)}
        rows, total, dumps = [], 0.0, 0.0
        for stage in workload.model_stages(self.config, self.corpus):
            size = self.sizes.get(stage.model)
            if not size or (stage.name, stage.model) in self.excluded_stages:
                continue
            dtype = self._dtype(stage.model)
            speed, at_once = speeds[dtype], 1
            if self.cards:
                at_once = len(self.cards) // gpus_for(size, dtype, min(self.cards.values()))
            elif threads := self.config.compute.threads:
                speed, at_once = speed * min(threads / self.cores, 1), self.cores // threads
            seconds = stage.jobs * stage.job_seconds(size, speed) / max(at_once, 1)
            memory, time_taken = _bytes(size.running_bytes(dtype)), _duration(seconds)
            texts = f"{stage.texts:,.0f}"
            rows.append([stage.name, stage.model, texts, memory, time_taken, stage.setting])
            total += seconds
            if self.config.models[stage.model].dump and (kept := self.plan.sets.get(stage.name)):
                values = stage.texts * stage.tokens * size.width * (kept.layers or 1)
                dumps += values * bytes_per_value(dtype)
        if self.config.scores.linguistics:
            tokens = self.corpus.texts * self.corpus.tokens
            total += (seconds := tokens / workload.PARSED_TOKENS_PER_SECOND / self.cores)
            texts = f"{self.corpus.texts:,}"
            rows.append(["parse", "spaCy", texts, "", _duration(seconds), "scores.linguistics"])
        per_text = _BYTES_PER_TEXT + _BYTES_PER_CHARACTER * self.corpus.mean_characters
        self.disk["data.corpus.sample"] = self.plan.results, self.corpus.texts * per_text
        if dumps:
            self.disk["models.<name>.dump"] = f"{self.plan.results}/embeddings", dumps
        rows.append(["all", "", "", "", _duration(total), ""])
        memory = "GPU memory" if self.cards else "Memory"
        header = ["Stage", "Model", "Texts", memory, "Time", "Set by"]
        return tabulate(rows, header, colalign=["left"] * 2 + ["right"] * 3, disable_numparse=True)

    def _disk_table(self) -> str:
        rows, used = [], dict[int, float]()
        for setting, (folder, needed) in self.disk.items():
            path = Path(folder).resolve()
            existing = next(above for above in (path, *path.parents) if above.exists())
            device, free = existing.stat().st_dev, shutil.disk_usage(existing).free
            used[device] = used.get(device, 0) + needed
            if needed and used[device] > free:
                self.problems.append(
                    f"The disk of {folder} has {_bytes(free)} free, and the run adds "
                    f"{_bytes(used[device])}. Free some, or change `{setting}`."
                )
            rows.append([folder, _bytes(needed), _bytes(free), setting])
        return tabulate(rows, ["Folder", "Gains", "Free", "Set by"])


def _operations_per_second(dtype: str) -> float:
    """Of a matrix product shaped like a model's, on one GPU or on all cores."""
    device = default_device()
    rows, width = (16_384, 4096) if device.type == "cuda" else (1024, 1024)
    states = torch.randn(rows, width, device=device).to(getattr(torch, dtype))
    timings = []
    for _ in range(8):
        start = time.perf_counter()
        with torch.no_grad(), fast_products(device, states.dtype):
            torch.nn.functional.linear(states, states[:width])[0, 0].item()
        timings.append(time.perf_counter() - start)
    return 2 * rows * width**2 / min(timings)


def _bytes(count: float | None) -> str:
    if not count:
        return "nothing" if count == 0 else "size unknown"
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"


def _duration(seconds: float) -> str:
    units = {"days": 86_400, "h": 3600, "min": 60, "s": 1}
    name = next(name for name, size in units.items() if seconds >= 2 * size or size == 1)
    return f"{seconds / units[name]:,.0f} {name}"
