"""Linguistic metrics of English texts: cohesion, lexical and syntactic diversity, compression."""

# Reading the column names must not import Polars or spaCy.
lazy from textdim.language.metrics import linguistics

__all__ = ["linguistics"]
