"""Formulas over named columns. Only the operations listed here can ever run."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.errors import InputError, suggest

CONSTANTS = {"pi": np.pi, "e": np.e, "true": 1.0, "false": 0.0}
FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    name: (getattr(np, name), 1)
    for name in (
        *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh"),
        *("exp", "log", "log2", "log10", "log1p", "sqrt", "abs", "sign", "floor", "ceil", "round"),
    )
} | {
    "asin": (np.arcsin, 1),
    "acos": (np.arccos, 1),
    "atan": (np.arctan, 1),
    "ln": (np.log, 1),
    "min": (np.minimum, 2),
    "max": (np.maximum, 2),
    "where": (np.where, 3),
}
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_TOKEN = re.compile(
    r"""(?P<text>"[^"]*"|'[^']*')
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | `(?P<quoted>[^`]+)` | (?P<name>[^\W\d][\w.]*)
      | (?P<operator>\*\*|//|[<>=!]=|[-+*/%^<>(),]) | (?P<other>\S)""",
    re.VERBOSE,
)
_LOGIC = ("and", "or", "not")

_Node = Callable[[Mapping[str, Any]], Any]


def find_name(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that `name` stands for: itself, or else the only one that is alike.

    Letter case makes no difference, nor do single quotes around a name.
    """
    plain = name.casefold().strip("'")
    alike = [other for other in names if other.casefold().strip("'") == plain]
    return name if name in alike else alike[0] if len(alike) == 1 else None


class Formula:
    """A parsed formula, such as `sin(pi*x)` or `` `unit price` > 2 and region == "EU" ``."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._names: list[str] = []
        self._atoms: list[tuple[str, str]] = []
        if len(text) > limits.FORMULA_LENGTH:
            raise InputError(f"A formula may have {limits.FORMULA_LENGTH} characters. Shorten it.")
        try:
            tree = ast.parse(
                _TOKEN.sub(self._mask, " ".join(text.splitlines())).strip(), mode="eval"
            )
        except (SyntaxError, RecursionError, MemoryError):
            raise self._error("is not complete. Check its brackets, and write * in 2*x") from None
        self._run = self._compile(tree.body, 0)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Formula, (self.text,)

    def uses(self, columns: Iterable[str]) -> list[str]:
        """The columns that the formula reads. A name that is none of them is an error."""
        return list(dict.fromkeys(self._bind(list(columns)).values()))

    def __call__(self, columns: Mapping[str, Any]) -> Array:
        """The value, broadcast over the columns it reads; NaN or inf where it is undefined."""
        values = {name: columns[column] for name, column in self._bind(list(columns)).items()}
        try:
            with np.errstate(all="ignore"):
                return np.asarray(self._run(values))
        except (TypeError, ValueError):
            raise self._error('mixes text with numbers. Compare text as in a == "b"') from None

    def numbers(self, columns: Mapping[str, Any]) -> Array:
        """The value as floats. Text, or a row where it is undefined, is an error."""
        value = self(columns)
        if value.dtype.kind not in "biuf":
            raise self._error("gives text where a number is needed. Compare it with ==")
        if not (finite := np.isfinite(value)).all():
            first = np.unravel_index(finite.argmin(), value.shape)
            at = ", ".join(
                f"{name} = {np.broadcast_to(columns[name], value.shape)[first]}"
                for name in self.uses(columns)
            )
            where = f" at {at}" if at else ""
            raise self._error(f"is undefined{where}. Change it, or its inputs")
        return value.astype(float, copy=False)

    def _bind(self, columns: list[str]) -> dict[str, str]:
        bound = {}
        for name in self._names:
            constant = name.lower() in CONSTANTS and name not in columns
            if not constant and (column := find_name(name, columns)):
                bound[name] = column
            elif not constant:
                hint = suggest(name, columns).removesuffix(".")
                raise self._error(f"uses the unknown name '{name}'. {hint}")
        return bound

    def _mask(self, token: re.Match[str]) -> str:
        """Hide names and values from Python's parser, which would refuse `lambda` or 010."""
        kind = str(token.lastgroup)
        word = token[kind]
        if kind == "other":
            hint = "Compare with ==" if word == "=" else "Put an unusual column name in `backticks`"
            raise self._error(f"cannot contain '{word}'. {hint}")
        if kind == "operator":
            return " ** " if word == "^" else f" {word} "
        if kind == "name" and word.lower() in _LOGIC:
            return f" {word.lower()} "
        self._atoms.append((kind, word))
        return f" _{len(self._atoms) - 1} "

    def _compile(self, node: ast.expr, depth: int) -> _Node:
        if depth > limits.FORMULA_DEPTH:
            raise self._error(f"is nested over {limits.FORMULA_DEPTH} deep. Simplify it")
        if isinstance(node, ast.Name):
            return self._atom(*self._atoms[int(node.id[1:])])
        operation, operands = self._operation(node)
        parts = [self._compile(operand, depth + 1) for operand in operands]
        return lambda values: operation(*(_as_operand(part(values)) for part in parts))

    def _atom(self, kind: str, word: str) -> _Node:
        if kind in ("text", "number"):
            constant = word[1:-1] if kind == "text" else float(word)
            return lambda _: constant
        self._names.append(word)
        return lambda values: values[word] if word in values else CONSTANTS[word.lower()]

    def _operation(self, node: ast.expr) -> tuple[Callable[..., Any], list[ast.expr]]:
        match node:
            case ast.BinOp(left, op, right):
                return _ARITHMETIC[type(op)], [left, right]
            case ast.UnaryOp(op, operand):
                return _ARITHMETIC[type(op)], [operand]
            case ast.BoolOp(op, operands):
                return lambda *values: reduce(_ARITHMETIC[type(op)], values), operands
            case ast.Compare(left, ops, others):
                return lambda *values: _compare(ops, values), [left, *others]
            case ast.Call(ast.Name(masked), arguments, []):
                name = self._atoms[int(masked[1:])][1]
                if name.lower() not in FUNCTIONS:
                    hint = suggest(name, FUNCTIONS).removesuffix(".")
                    raise self._error(f"calls the unknown function '{name}'. {hint}")
                function, arity = FUNCTIONS[name.lower()]
                if len(arguments) != arity:
                    wanted = "1 argument" if arity == 1 else f"{arity} arguments"
                    raise self._error(f"must give {name} {wanted}")
                return function, arguments
        raise self._error("may only use arithmetic, comparisons, and, or, not and functions")

    def _error(self, complaint: str) -> InputError:
        shown = self.text if len(self.text) <= 80 else f"{self.text[:77]}..."
        stop = "" if complaint.endswith("?") else "."
        return InputError(f"The formula '{shown}' {complaint}{stop}")


def _as_operand(value: Any) -> Array:
    """Text as text, and all else as floats, which cannot overflow or refuse to be negated."""
    array = np.asarray(value)
    return array.astype(str if array.dtype.kind in "OUT" else float, copy=False)


def _compare(ops: list[ast.cmpop], values: tuple[Array, ...]) -> Array:
    pairs = zip(ops, values, values[1:], strict=False)
    return reduce(np.logical_and, (_COMPARISONS[type(op)](a, b) for op, a, b in pairs))
