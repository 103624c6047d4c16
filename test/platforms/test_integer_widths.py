"""Integer arrays state their width wherever it can matter.

On Windows with NumPy 1.x the default integer has 32 bits, and overflows in silence. That holds any
index, so a bare `arange` may number things within a function. It may not be multiplied, nor be
returned or kept, since it could then be multiplied out of sight.
"""

import ast

import pytest

from movesig.test.support.data import ROOT

DTYPE_PLACE = {"arange": 3, "cumsum": 2, "full": 2}
KEEP_THE_WIDTH = {"repeat", "tile", "reshape", "ravel", "roll", "sort", "copy"}


def called(node):
    return getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""


def lacks_dtype(call):
    stated = {keyword.arg for keyword in call.keywords} & {"dtype", "out"}
    return not stated and len(call.args) <= DTYPE_PLACE[called(call)]


def assignments(statements):
    """(target, value), taking apart those of a tuple to a tuple."""
    for node in statements:
        for target in node.targets if isinstance(node, ast.Assign) else []:
            unpacked = isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple)
            yield from zip(target.elts, node.value.elts) if unpacked else [(target, node.value)]


def integer_names(module):
    """Constants and loop counters."""
    yield from (name for name, value in assignments(module.body) if is_integer(value, ()))
    for loop in ast.walk(module):
        if isinstance(loop, (ast.For, ast.comprehension)):
            if ast.unparse(loop.iter).startswith("range("):
                yield loop.target
            elif ast.unparse(loop.iter).startswith("enumerate("):
                yield from getattr(loop.target, "elts", [])[:1]


def is_integer(node, integers):
    if isinstance(node, ast.UnaryOp):
        return is_integer(node.operand, integers)
    if isinstance(node, ast.Name):
        return node.id in integers
    return isinstance(node, ast.Constant) and type(node.value) is int


def is_narrow(node, names):
    """Whether this is a bare `arange` or `cumsum`, or made from one without getting wider."""
    if isinstance(node, ast.Name):
        return node.id in names
    if isinstance(node, ast.Subscript):
        return is_narrow(node.value, names)
    if isinstance(node, ast.Tuple):
        return any(is_narrow(each, names) for each in node.elts)
    if isinstance(node, ast.IfExp):
        return is_narrow(node.body, names) or is_narrow(node.orelse, names)
    if isinstance(node, ast.BinOp):
        sides = [side for side in (node.left, node.right) if not is_integer(side, ())]
        whole = bool(sides) and not isinstance(node.op, ast.Div)
        return whole and all(is_narrow(side, names) for side in sides)
    if called(node) in KEEP_THE_WIDTH:
        return any(is_narrow(each, names) for each in [node.func.value, *node.args[:1]])
    return called(node) in ("arange", "cumsum") and lacks_dtype(node)


def is_construction(node):
    name = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
    return name == "cls" or name.lstrip("_")[:1].isupper()


def narrow_uses(function):
    names = set()
    for target, value in assignments(ast.walk(function)):
        if is_narrow(value, names):
            if isinstance(target, ast.Name):
                names.add(target.id)
            elif isinstance(target, ast.Attribute):
                yield value.lineno, "kept"
    for node in ast.walk(function):
        if isinstance(node, (ast.Return, ast.Yield)) and is_narrow(node.value, names):
            yield node.lineno, "returned"
        elif is_construction(node):
            yield from ((each.lineno, "kept") for each in node.args if is_narrow(each, names))
        elif isinstance(getattr(node, "op", None), (ast.Mult, ast.MatMult, ast.Pow, ast.LShift)):
            sides = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.target]
            if any(is_narrow(side, names) for side in sides):
                yield node.lineno, "multiplied"


def unstated_widths(source):
    """(line, what is wrong)"""
    module = ast.parse(source)
    integers = set(map(ast.unparse, integer_names(module)))
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            yield from ((line, f"arange or cumsum {use}") for line, use in narrow_uses(node))
        elif called(node) == "astype" or (called(node) and ast.unparse(node).startswith("np.")):
            arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
            if {"int", "np.int_", "np.uint"} & set(map(ast.unparse, arguments)):
                yield node.lineno, "int as a dtype"
            elif (
                called(node) == "full" and lacks_dtype(node) and is_integer(arguments[1], integers)
            ):
                yield node.lineno, "full of an integer"


def test_the_source_states_its_integer_widths():
    paths = [
        path for layer in ("core", "processing", "ui") for path in (ROOT / layer).rglob("*.py")
    ]
    assert paths
    found = {
        f"{path.relative_to(ROOT)}:{line}: {fault}"
        for path in paths
        for line, fault in unstated_widths(path.read_text(encoding="utf-8"))
    }
    assert not found, "\n".join(["Give these a dtype, such as np.int64:", *sorted(found)])


@pytest.mark.parametrize(
    ("code", "refused"),
    [
        ("x.astype(int)", True),
        ("np.zeros(n, int)", True),
        ("np.zeros(n, dtype=np.int_)", True),
        ("keys = np.full((n, 2), NOBODY)", True),
        ("[np.full(n, owner) for owner, n in enumerate(counts)]", True),
        ("return np.repeat(np.arange(n), counts)", True),
        ("row, m = np.arange(n), 3; keys = row[:, None] * m + column", True),
        ("keys = (np.cumsum(begins) - 1) << 20", True),
        ("keys = begins.cumsum(); keys *= n", True),
        ("self.place = np.arange(n)", True),
        ("paths = Paths(np.arange(n), offsets)", True),
        ("isinstance(x, int)", False),
        ("np.full(n, NOBODY, np.int64), np.full(n, np.nan)", False),
        ("return np.arange(n, dtype=np.int64) * n", False),
        ("return values[np.arange(n)] * n", False),
        ("return (np.arange(n) + 0.5) * side", False),
    ],
)
def test_what_is_refused(code, refused):
    assert bool(list(unstated_widths(f"NOBODY = -1\ndef function(): {code}"))) == refused
