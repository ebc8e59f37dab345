"""The words and phrases behind each connective index.

The groups are model-written from the meaning of each relation, and the indices are unions of
groups. None is taken from TAACO or fitted to its output.
"""

from textdim.language.word_classes import DEMONSTRATIVES

# Ends an entry that counts only where it opens a clause: "after we ate", not "after lunch".
AS_SUBORDINATOR = "/mark"


def _group(entries: str) -> frozenset[str]:
    return frozenset(" ".join(entry.split()) for entry in entries.split(","))


_ADDING = _group("""
    also, additionally, besides, further, furthermore, moreover, too, in addition, as well,
    what is more
""")
_COMPARING = _group("likewise, similarly, equally, correspondingly, in the same way")
_ILLUSTRATING = _group("""
    for example, for instance, such as, namely, in particular, specifically, in other words,
    that is to say, in fact, actually, indeed
""")
_SUMMING_UP = _group("in conclusion, in short, in sum, in summary, to conclude, to sum up")
_ALTERNATIVE = _group("or, nor, alternatively, otherwise, or else")
_CONTRAST = _group("""
    but, however, yet, whereas, rather, instead, conversely, in contrast, by contrast,
    on the contrary, on the other hand
""")
_CONCESSION = _group("""
    although, though, nevertheless, nonetheless, despite, in spite of, even so, even if, albeit,
    notwithstanding, admittedly
""")
_DOUBT = _group("perhaps, maybe")
_EXCEPTION = _group("unless, except, apart from")
_REASON = _group("because, since/mark, due to, owing to, on account of, given that")
_RESULT = _group("""
    so, therefore, thus, hence, consequently, accordingly, thereby, as a result, as a consequence,
    for this reason, for that reason, it follows that
""")
_PURPOSE = _group("so that, so as to, in order, to this end, to that end, for the purpose of")
_CONDITION = _group("""
    if, provided that, providing that, as long as, on condition that, in case, in that case,
    in this case
""")
_CAUSING = _group("""
    cause, causes, caused, causing, make, makes, made, making, enable, enables, enabled, enabling,
    lead to, leads to, led to, leading to, result in, results in, resulted in, resulting in
""")
_WISHING = _group("""
    want, wants, wanted, wanting, wish, wishes, wished, desire, desires, desired, intend, intends,
    intended, aim, aims, aimed, goal, goals, purpose, purposes
""")
_SEQUENCE = _group("""
    first, firstly, second, secondly, third, thirdly, next, then, finally, lastly, subsequently,
    afterwards, afterward, to begin with, after/mark, before/mark
""")
_TIME = _group("""
    when, whenever, while, meanwhile, simultaneously, at the same time, in the meantime, now, again,
    earlier, previously, later, soon, immediately, suddenly, eventually, at last, at once,
    once/mark, since/mark, as/mark
""")
_TIME_LIMIT = _group("until, till")

_EXTENDING_LOGIC = (
    _ADDING | _COMPARING | _ILLUSTRATING | _SUMMING_UP | _REASON | _RESULT | _PURPOSE | _CONDITION
) | _group("then, for")
_OPPOSING_LOGIC = _CONTRAST | _CONCESSION
_POSITIVE_CAUSAL = _REASON | _RESULT | _PURPOSE | _CONDITION | _CAUSING
_POSITIVE = ((_EXTENDING_LOGIC | _SEQUENCE | _TIME | _CAUSING) - _group("for, as/mark")) | _group(
    "and, as, for/mark"
)
_NEGATIVE = _OPPOSING_LOGIC | _ALTERNATIVE | _EXCEPTION | _TIME_LIMIT

CONNECTIVES: dict[str, frozenset[str]] = {
    "conjunctions": _group("and, but"),
    "disjunctions": _group("or"),
    "determiners": _group("a, an, the") | DEMONSTRATIVES,
    "all_demonstratives": DEMONSTRATIVES,
    "basic_connectives": _group("and, but, or, nor, so, yet"),
    "coordinating_conjuncts": _group("so, yet, however, therefore, thus"),
    "addition": _ADDING | _group("and, another"),
    # Single words only, and not "and" or "or", which mostly join phrases.
    "sentence_linking": _group("""
        but, yet, so, however, nevertheless, nonetheless, therefore, thus, hence, consequently,
        moreover, furthermore, then, meanwhile, as, if, unless, when, while, whereas, because,
        although, though, until, after/mark, before/mark, since/mark, once/mark, for/mark
    """),
    "order": _SEQUENCE,
    "reason_and_purpose": _REASON | _RESULT | _PURPOSE | _group("as"),
    "all_causal": _POSITIVE_CAUSAL | _CONCESSION | _group("unless"),
    "positive_causal": _POSITIVE_CAUSAL | _group("this, only"),
    "opposition": _OPPOSING_LOGIC | _DOUBT | _group("still"),
    "all_additive": (
        _ADDING | _COMPARING | _ILLUSTRATING | _SUMMING_UP | _CONTRAST | _ALTERNATIVE | {"and"}
    ),
    "all_logical": _EXTENDING_LOGIC | _OPPOSING_LOGIC | _ALTERNATIVE | _EXCEPTION,
    "positive_logical": _EXTENDING_LOGIC - {"for"},
    "negative_logical": _OPPOSING_LOGIC,
    "all_temporal": _SEQUENCE | _TIME | _TIME_LIMIT,
    "positive_intentional": _PURPOSE | _WISHING | _group("make, makes, made, making"),
    "all_positive": _POSITIVE,
    "all_negative": _NEGATIVE,
    "all_connective": _POSITIVE | _NEGATIVE,
}
