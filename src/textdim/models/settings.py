"""What decides a model's embeddings. Free of heavy imports, since the config embeds it."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

from textdim.validation import check_choice, check_integer

Dtype = Literal["auto", "float32", "bfloat16"]
WhitespaceRule = Literal["collapse", "halve", "keep"]


@dataclass(frozen=True)
class ModelSettings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {
        "extra": "forbid",
        "use_attribute_docstrings": True,
    }

    id: str
    """A Hugging Face model id, or a local folder."""
    revision: str | None = None
    """A branch, tag or commit. It is resolved to a commit once per run."""
    dtype: Dtype = "auto"
    """`auto` is bfloat16 where the hardware has it natively, else float32."""
    layer: int = -1
    """The hidden state to measure: 0 is the embedding layer, -1 the last state."""
    max_tokens: int = 2048
    """Texts are cut here or at the model's own limit, special tokens included."""
    window: int | None = None
    """Measure long texts in consecutive windows of this many tokens, and average those."""
    entropy: bool = True
    """Also compute entropy and cross-entropy, if the model predicts the next token."""
    trust_remote_code: bool = False
    """Run Python code that comes with the model."""
    whitespace: WhitespaceRule = "collapse"
    """`collapse` turns each run of whitespace into one space. `halve` turns each line break into a
    space, and then each pair of spaces into one. `keep` changes nothing."""
    add_special_tokens: bool = True
    """Give the model its special tokens, such as BOS. They are never part of the cloud."""

    def __post_init__(self) -> None:
        check_choice("dtype", self.dtype, get_args(Dtype))
        check_choice("whitespace", self.whitespace, get_args(WhitespaceRule))
        for name in ("entropy", "trust_remote_code", "add_special_tokens"):
            check_choice(name, getattr(self, name), (True, False))
        check_integer("layer", self.layer)
        check_integer("max_tokens", self.max_tokens, 8)
        if self.window is not None:
            check_integer("window", self.window, 8)
