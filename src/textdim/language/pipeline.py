"""Load spaCy and turn its output into plain paragraphs, sentences and tokens."""

from functools import lru_cache
from pathlib import Path
from typing import cast

import spacy
from spacy.language import Language
from spacy.pipeline import Lemmatizer
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps
from threadpoolctl import ThreadpoolController

from textdim.errors import TextdimError
from textdim.language.document import (
    Paragraph,
    Sentence,
    Token,
    passage_batches,
    split_paragraphs,
)
from textdim.language.lemmas import LemmaFinder
from textdim.language.parser import MODEL, fetch_spacy_model

COMPONENTS = ("tagger", "parser", "lemmatizer")
MAX_VOCABULARY = 300_000


class Pipeline:
    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._lemmas = LemmaFinder(cast(Lemmatizer, nlp.get_pipe("lemmatizer")))
        self._descriptions: dict[tuple[int, ...], tuple[str, str, str, str, str, str]] = {}
        self._blas = ThreadpoolController().select(user_api="blas")

    def parse(self, text: str) -> list[Paragraph]:
        """Parse each paragraph on its own.

        A batch never mixes texts: rounding in the network can vary with the batch, which would
        let one text change a close decision in another.
        """
        lines = split_paragraphs(text)
        paragraphs: list[Paragraph] = [[] for _ in lines]
        for batch in passage_batches(lines):
            numbers, passages = zip(*batch, strict=True)
            docs = self.nlp.pipe(passages, batch_size=len(batch), disable=["lemmatizer"])
            # The products are too small to share, and idle threads would spin between them.
            with self._blas.limit(limits=1):
                for number, doc in zip(numbers, docs, strict=True):
                    paragraphs[number].extend(self._sentences(doc))
        return paragraphs

    def _sentences(self, doc: Doc) -> list[Sentence]:
        """Reading attributes and lemmatising are slow, so both happen once per kind of token."""
        tokens: list[Token] = []
        kinds = doc.to_array(["ORTH", "TAG", "POS", "MORPH", "LEMMA", "DEP"]).tolist()
        head_offsets = doc.to_array("HEAD").view("int64").tolist()
        for index, kind in enumerate(map(tuple, kinds)):
            description = self._descriptions.get(kind)
            if description is None:
                token = doc[index]
                lemma = self._lemmas.find(token)
                description = (token.text, token.lower_, lemma, token.tag_, token.pos_, token.dep_)
                self._descriptions[kind] = description
            tokens.append(Token(*description, head_offsets[index]))
        return [tokens[sentence.start : sentence.end] for sentence in doc.sents]


def load_pipeline(spacy_model: str | Path | None = None) -> Pipeline:
    """The pipeline in a folder or an installed package, kept loaded between calls."""
    # spaCy never forgets a word, so memory would grow with the corpus.
    if len(_load(spacy_model).nlp.vocab.strings) > MAX_VOCABULARY:
        _load.cache_clear()
    return _load(spacy_model)


@lru_cache(maxsize=1)
def _load(spacy_model: str | Path | None) -> Pipeline:
    source = fetch_spacy_model() if spacy_model is None else spacy_model
    try:
        nlp = spacy.load(source, exclude=["ner", "senter"])
    except (OSError, ValueError) as error:
        raise TextdimError(f"Could not load the spaCy model {source}: {error}") from error
    if missing := [name for name in COMPONENTS if name not in nlp.pipe_names]:
        raise TextdimError(f"The spaCy model {source} has no {', '.join(missing)}. Use {MODEL}.")
    _multiply_with_numpy(nlp)
    return Pipeline(nlp)


def _multiply_with_numpy(nlp: Language) -> None:
    """spaCy's own matrix library can be several times slower than NumPy's."""
    without_blis = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        if isinstance(network := getattr(component, "model", None), Model):
            for layer in network.walk():
                if type(layer.ops) is NumpyOps:
                    layer.ops = without_blis
