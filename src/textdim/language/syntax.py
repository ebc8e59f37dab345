"""Syntactic diversity (Guo et al., 2025): how unlike a text's dependency trees are."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import count

from textdim.language.document import Sentence

ITERATIONS = 2


def syntactic_diversity(sentences: list[Sentence]) -> float | None:
    """Mean Weisfeiler-Lehman cosine distance over all pairs of sentences.

    The cosines between n unit vectors sum to |their sum|² - n, so no pair is ever formed.
    """
    trees = [tree for tree in sentences if not all(token.text.isspace() for token in tree)]
    n = len(trees)
    if n < 2:
        return None
    label_ids: defaultdict[Hashable, int] = defaultdict(count().__next__)
    total: defaultdict[int, float] = defaultdict(float)
    for tree in trees:
        features = _label_counts(tree, label_ids)
        norm = math.hypot(*features.values())
        for label, occurrences in features.items():
            total[label] += occurrences / norm
    mean_cosine = (math.hypot(*total.values()) ** 2 - n) / (n * (n - 1))
    return max(0.0, 1 - mean_cosine)  # Rounding can take identical trees just below 0.


def _label_counts(tree: Sentence, label_ids: defaultdict[Hashable, int]) -> Counter[int]:
    """Labels of every round. A label's id is part of its successor, which keeps rounds apart."""
    above_root = len(tree)
    neighbours: list[list[int]] = [[] for _ in range(above_root + 1)]
    for node, token in enumerate(tree):
        head = node + token.head_offset if token.head_offset else above_root
        neighbours[node].append(head)
        neighbours[head].append(node)
    labels = [*(label_ids[token.pos] for token in tree), label_ids["above the root"]]
    counts = Counter(labels)
    for _ in range(ITERATIONS):
        label_of = labels.__getitem__
        labels = [
            label_ids[(label, *sorted(map(label_of, adjacent)))]
            for label, adjacent in zip(labels, neighbours, strict=True)
        ]
        counts.update(labels)
    return counts
