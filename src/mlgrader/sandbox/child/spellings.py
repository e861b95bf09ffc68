"""Spellings that are right in Colab, whose Python may be newer than this one, and whose libraries are older.

They are for assignments with graders. Any other difference between versions goes to review; see `wire.versions`.
"""

import ast
import builtins
import functools
import inspect
import itertools
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

_L1_RATIOS = {"l1": 1.0, "l2": 0.0}


class _OneNumber(ast.NodeTransformer):
    """Lets `float(...)` and `int(...)` take an array that holds one number, as they did before NumPy 2.4."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self.generic_visit(node):
            case ast.Call(func=ast.Name(id="float" | "int"), args=[argument]) if not isinstance(argument, ast.Starred):
                node.args = [ast.Call(ast.Name("__one_number__", ast.Load()), [argument], [])]
        return node


def accept_colabs_spellings(shell: Any) -> None:
    """Add what the loaded libraries lack."""
    _add(builtins, __one_number__=lambda x: x.item() if isinstance(x, np.ndarray) and x.size == 1 else x)
    shell.ast_transformers.append(_OneNumber())
    _add(itertools, batched=_batched)
    _add(math, sumprod=lambda p, q: sum(a * b for a, b in zip(p, q, strict=True)))
    _add(np, trapz=np.trapezoid, row_stack=np.vstack, in1d=lambda *args, **kwargs: np.isin(*args, **kwargs).ravel())
    if pd := sys.modules.get("pandas"):
        _add(pd, value_counts=lambda values, **options: pd.Series(values).value_counts(**options))
        _add(pd.DataFrame, applymap=pd.DataFrame.map)
        _add(pd.Series, ravel=lambda series: series.to_numpy())
    if linear := sys.modules.get("sklearn.linear_model"):
        _accept(linear.LogisticRegression, "penalty", _penalty)
        _accept(linear.LogisticRegression, "n_jobs", lambda _jobs: {})
        _accept(linear.LogisticRegression, "multi_class", lambda how: {} if how in ("auto", "multinomial") else None)
    if ensemble := sys.modules.get("sklearn.ensemble"):
        _accept(ensemble.AdaBoostClassifier, "algorithm", lambda name: {} if name == "SAMME" else None)


def _add(owner: Any, **members: Any) -> None:
    for name in members.keys() - set(dir(owner)):
        setattr(owner, name, members[name])


def _accept(model: Any, keyword: str, translate: Callable[[Any], dict[str, Any] | None]) -> None:
    """Let a class take a keyword that it has lost. `translate` gives today's keywords, or None if there are none."""
    construct = model.__init__

    @functools.wraps(construct)
    def accepting(*args: Any, **kwargs: Any) -> None:
        if keyword in kwargs and (translated := translate(kwargs[keyword])) is not None:
            del kwargs[keyword]
            kwargs |= translated
        construct(*args, **kwargs)

    if keyword not in inspect.signature(construct).parameters:
        model.__init__ = accepting


def _penalty(name: str | None) -> dict[str, Any] | None:
    if name in _L1_RATIOS:
        return {"l1_ratio": _L1_RATIOS[name]}
    return {None: {"C": math.inf}, "elasticnet": {}}.get(name)


def _batched(iterable: Iterable[Any], n: int) -> Iterator[tuple[Any, ...]]:
    if n < 1:
        raise ValueError("n must be at least one")
    items = iter(iterable)
    return iter(lambda: tuple(itertools.islice(items, n)), ())
