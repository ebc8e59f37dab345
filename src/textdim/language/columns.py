"""Names of the metric columns, in output order."""

WORD_CLASSES = ("all", "cw", "fw", "noun", "verb", "adj", "adv", "pronoun", "argument")


def overlap_columns(word_class: str, unit: str, reach: int) -> tuple[str, str, str]:
    """The per-lemma, per-unit and binary overlap with the next `reach` units."""
    stem = f"{word_class}_{unit}" if reach == 1 else f"{reach}_{word_class}_{unit}"
    return (
        f"adjacent_overlap_{stem}",
        f"adjacent_overlap_{stem}_div_seg",
        f"adjacent_overlap_binary_{stem}",
    )


TYPE_TOKEN_COLUMNS = (
    "lemma_ttr",
    "lemma_mattr",
    "lexical_density_tokens",
    "lexical_density_types",
    "content_ttr",
    "function_ttr",
    "function_mattr",
    "noun_ttr",
    "verb_ttr",
    "adj_ttr",
    "adv_ttr",
    "prp_ttr",
    "argument_ttr",
    "bigram_lemma_ttr",
    "trigram_lemma_ttr",
)
OVERLAP_COLUMNS = tuple(
    column
    for unit in ("sent", "para")
    for word_class in WORD_CLASSES
    for reach in (1, 2)
    for column in overlap_columns(word_class, unit, reach)
)
CONNECTIVE_COLUMNS = (
    "basic_connectives",
    "conjunctions",
    "disjunctions",
    "lexical_subordinators",
    "coordinating_conjuncts",
    "addition",
    "sentence_linking",
    "order",
    "reason_and_purpose",
    "all_causal",
    "positive_causal",
    "opposition",
    "determiners",
    "all_demonstratives",
    "attended_demonstratives",
    "unattended_demonstratives",
    "all_additive",
    "all_logical",
    "positive_logical",
    "negative_logical",
    "all_temporal",
    "positive_intentional",
    "all_positive",
    "all_negative",
    "all_connective",
)
GIVENNESS_COLUMNS = (
    "pronoun_density",
    "pronoun_noun_ratio",
    "repeated_content_lemmas",
    "repeated_content_and_pronoun_lemmas",
)
TAACO_COLUMNS = (*TYPE_TOKEN_COLUMNS, *OVERLAP_COLUMNS, *CONNECTIVE_COLUMNS, *GIVENNESS_COLUMNS)

# Every Float64 column. The integer `n_words` follows them.
METRIC_COLUMNS = (
    *TAACO_COLUMNS,
    "syntactic_diversity",
    "pos_compression",
    "pos_compression_inverse",
    "gzip_ratio",
    "mtld",
    "summer",
)
