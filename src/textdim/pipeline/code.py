"""A digest of the code behind a stage. Snakemake itself does not see edits to a library."""

import ast
import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# These decide no value, and every stage imports them.
_WITHOUT_EFFECT = {
    "textdim",
    "textdim.errors",
    "textdim.memory",
    "textdim.models.size",
    "textdim.pipeline.capacity",
    "textdim.pipeline.environment",
    "textdim.pipeline.gpus",
    "textdim.pipeline.log",
    "textdim.pipeline.reuse",
    "textdim.progress",
    "textdim.startup",
}


@cache
def code_digest(*entry_points: Path) -> str:
    """Covers the files and all of textdim that they import, but no comment or docstring."""
    digests: dict[Path, str] = {}
    pending = list(entry_points)
    while pending:
        path = pending.pop()
        if path not in digests:
            digests[path], imports = _parsed(path)
            pending += imports
    return hashlib.sha256("".join(sorted(digests.values())).encode()).hexdigest()[:16]


def module_file(module: str) -> Path | None:
    top, *parts = module.split(".")
    if top != "textdim" or module in _WITHOUT_EFFECT:
        return None
    base = _PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, [base.with_suffix(".py"), base / "__init__.py"]), None)


@cache
def _parsed(path: Path) -> tuple[str, list[Path]]:
    if path.suffix != ".py":
        return hashlib.sha256(path.read_bytes()).hexdigest(), []
    tree = ast.parse(path.read_bytes())
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    digest = hashlib.sha256(ast.unparse(tree).encode()).hexdigest()
    return digest, list(filter(None, map(module_file, modules)))


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
