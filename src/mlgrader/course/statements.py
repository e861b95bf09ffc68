"""A cell's top-level statements, and the names that each one binds and reads. Nothing here runs any code."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_STRING_COMMENT_OR_SPACE = re.compile(
    r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|#.*|\s+'''
)
_TRANSPARENT_MAGIC = re.compile(r"^[ \t]*%%(?:time|timeit|capture|prun)\b.*|^%time +|^%timeit .*", re.MULTILINE)
_STATEMENT_START = re.compile(r"^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)
_DEFINED_NAME = re.compile(r"^\s*(?:def|class)\s+(\w+)|\A(\w+)\s*=", re.MULTILINE)
_MAX_ATTEMPTS = 200


@dataclass(frozen=True)
class Statement:
    source: str
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    touches: frozenset[str] = frozenset()
    """Names whose object it may change, by a method or by assigning to a part."""
    is_import: bool = False
    is_definition: bool = False
    is_stub: bool = False
    """A function with no real body, or a bare `raise NotImplementedError`."""
    patches: bool = False
    """Whether it assigns to an attribute, perhaps a library's."""
    error: str = ""
    """For text that is not Python: what is wrong, and on which line."""

    @property
    def fingerprint(self) -> str:
        """The source without layout, comments and strings, so that it is equal for a statement's translations."""
        return _fingerprint(self.source)


@lru_cache(maxsize=4096)
def statements(source: str) -> tuple[Statement, ...]:
    """Split a cell into top-level statements. A syntax error costs only the statement that holds it."""
    source = _TRANSPARENT_MAGIC.sub("", source).replace("\r", "\n")
    with warnings.catch_warnings(action="ignore"):
        try:
            return _parse(source)
        except _UNPARSABLE:
            return tuple(_salvage(source))


def is_python(source: str) -> bool:
    return not any(statement.error for statement in statements(source))


def is_timed(source: str) -> bool:
    """Whether a cell is under `%%timeit`, which keeps none of the names that it defines."""
    return bool(re.search(r"(?m)^[ \t]*%%timeit\b", source))


def unfenced(markdown: str) -> str:
    """Remove the lines that open and close a block of code."""
    return re.sub(r"^[ \t]*```.*$", "", markdown, flags=re.MULTILINE)


def defined_names(source: str) -> set[str]:
    """Return the names that a cell gives a real value."""
    return {name for statement in statements(source) if not statement.is_stub for name in statement.binds}


@lru_cache(maxsize=4096)
def _fingerprint(source: str) -> str:
    return _STRING_COMMENT_OR_SPACE.sub("", source)


def _parse(source: str) -> tuple[Statement, ...]:
    lines = source.split("\n")
    groups: list[list[ast.stmt]] = []
    for node in ast.parse(source).body:
        if groups and node.lineno == groups[-1][-1].end_lineno:
            groups[-1].append(node)
        else:
            groups.append([node])
    return tuple(
        _describe("\n".join(lines[_first_line(group[0]) - 1 : group[-1].end_lineno]), group) for group in groups
    )


def _parse_ipython(source: str) -> tuple[Statement, ...]:
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        python = TransformerManager().transform_cell(source)
    except RuntimeError as error:
        raise ValueError(error) from error
    return _parse(python)


def _salvage(source: str) -> Iterator[Statement]:
    try:
        yield from _parse_ipython(source)
        return
    except _UNPARSABLE:
        pass
    pieces = [piece for piece in _STATEMENT_START.split(source) if piece.strip()]
    start = attempts = 0
    while start < len(pieces):
        errors: list[Exception] = []
        for end in range(start + 1, len(pieces) + 1):
            attempts += 1
            try:
                yield from _parse_ipython("".join(pieces[start:end]))
                start = end
                break
            except _UNPARSABLE as error:
                errors.append(error)
            if attempts > _MAX_ATTEMPTS:
                yield _broken("".join(pieces[start:]), errors[0])
                return
            if end == len(pieces) or not _may_go_on(pieces[end - 1], errors[-1]):
                yield _broken(pieces[start], errors[0])
                start += 1
                break


def _may_go_on(piece: str, error: Exception) -> bool:
    return piece.startswith("@") or "never closed" in str(error) or "triple-quoted" in str(error)


def _broken(source: str, error: Exception) -> Statement:
    names = frozenset(function or variable for function, variable in _DEFINED_NAME.findall(source))
    if isinstance(error, SyntaxError):
        return Statement(
            source, names, error=f"{type(error).__name__}: {error.msg}\n{(error.text or '').strip()[:200]}"
        )
    return Statement(source, names, error="SyntaxError: the code cannot be read")


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def _describe(source: str, nodes: list[ast.stmt]) -> Statement:
    binds, reads = _global_names(symtable.symtable(source, "<cell>", "exec"))
    calls, touches, patches = set(), set(), False
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        match node:
            case ast.Call(func=ast.Name(id=name)):
                calls.add(name)
            case ast.Call(func=ast.Attribute() as part) | (ast.Subscript(ctx=ast.Store() | ast.Del()) as part):
                touches.add(_root(part))
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                touches.add(_root(node))
                patches = True
            case ast.AugAssign(target=ast.Name(id=name)) if name in binds:
                reads.add(name)
            case ast.alias(name="*"):
                reads.add("globals")
    return Statement(
        source,
        frozenset(binds),
        frozenset(reads),
        frozenset(calls & reads),
        frozenset(touches & reads),
        is_import=all(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes),
        is_definition=isinstance(nodes[0], _DEFINITIONS),
        is_stub=_is_stub(nodes[0]),
        patches=patches or "setattr" in calls,
    )


def _global_names(table: symtable.SymbolTable, *, top: bool = True) -> tuple[set[str], set[str]]:
    symbols = [symbol for symbol in table.get_symbols() if top or (symbol.is_global() and not _own(symbol))]
    binds = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    reads = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    for child in table.get_children():
        inner_binds, inner_reads = _global_names(child, top=False)
        binds |= inner_binds
        reads |= inner_reads
    return binds, reads


def _own(symbol: symtable.Symbol) -> bool:
    """Whether a symbol is a function's local. symtable takes the locals of a function called `top` for globals."""
    return (symbol.is_assigned() or symbol.is_parameter()) and not symbol.is_declared_global()


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_stub(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        return all(_is_filler(line) or _is_stub_raise(line) for line in node.body)
    return _is_stub_raise(node)


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.Return(value=None):
            return True
        case ast.Return(value=ast.Name(id="NotImplemented")):
            return True
        case ast.Return(value=ast.Constant(value=value)):
            return value is None or value is Ellipsis
    return False


def _is_stub_raise(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
    return False
