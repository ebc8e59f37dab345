"""spaCy's lemmas, made the same in every 3.8 release."""

from spacy.pipeline import Lemmatizer
from spacy.tokens import Token


class LemmaFinder:
    def __init__(self, lemmatizer: Lemmatizer) -> None:
        self._lemmatizer = lemmatizer
        self._rules = lemmatizer.lookups.get_table("lemma_rules", {})
        self._known_words = lemmatizer.lookups.get_table("lemma_index", {})
        # The model stores lists, which spaCy would search from the start for every new word.
        for pos, words in list(self._known_words.items()):
            self._known_words[pos] = frozenset(words)

    def find(self, token: Token) -> str:
        """The lower-case lemma of a token that has been through the rest of the pipeline.

        Where several suffix rules give a known word ("leaves": leave, leaf), spaCy 3.8.11 takes
        the last and 3.8.21 the first. Always taking the last keeps the lemmas equal to TAACO's.
        """
        if token.lemma:  # The attribute ruler has already set pronouns and auxiliaries.
            return token.lemma_.lower()
        candidates: list[str] = self._lemmatizer.lemmatize(token)
        if len(candidates) > 1:
            known = self._known_stems(token.text.lower(), token.pos_.lower())
            if candidates[0] in known:  # Otherwise it is an irregular form, which comes first.
                return known[-1]
        return candidates[0].lower()

    def _known_stems(self, form: str, pos: str) -> list[str]:
        rules = self._rules.get(pos, ())
        stems = (form.removesuffix(old) + new for old, new in rules if form.endswith(old))
        return [stem for stem in stems if stem in self._known_words.get(pos, ())]
