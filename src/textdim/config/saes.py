"""Definitions of sparse autoencoders."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from textdim.config.base import Name, Section


class Training(Section):
    width: PositiveInt = 2048
    """The number of features."""
    active: PositiveInt = 24
    """Features active per token, on average."""
    tokens: PositiveInt = 250_000
    """Train on at most this many tokens of the corpus, none of them held out."""
    steps: PositiveInt = 1000
    """Batches of 512 tokens to train on."""

    @model_validator(mode="after")
    def _sparse(self) -> Self:
        if self.active >= self.width:
            raise ValueError("`active` must be smaller than `width`")
        return self


class Sae(Section):
    model: Name
    """The model whose residual stream it reads."""
    release: str | None = None
    """A sae-lens release, or a hub repository in its format."""
    id: str | None = None
    """The SAE's id within `release`."""
    revision: str | None = None
    """A branch, tag or commit of `release`. It is resolved to a commit once per run."""
    path: str | None = None
    """A directory that sae-lens or sparsify saved, used instead of `release`."""
    train: Training | None = None
    """Train it on the corpus. `{}` takes the defaults."""
    block: NonNegativeInt | None = None
    """The block whose output it reads, from 0. Needed to train, or if the SAE does not say."""
    features: dict[NonNegativeInt, Annotated[float, Field(ge=-1, le=1)]] | None = None
    """Features to report and steer whatever the selection finds, each with its published r."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.path or self.release) == bool(self.train):
            raise ValueError("give either `release` and `id`, or `path`, or `train`")
        if self.release and not self.id:
            raise ValueError("a `release` needs an `id`")
        if self.train and self.block is None:
            raise ValueError("training needs a `block`")
        if self.train and self.features:
            raise ValueError("an SAE that is still to be trained has no `features` to name")
        return self
