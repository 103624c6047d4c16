"""Messages are whole templates, so that gettext can extract them and translators reorder them."""

import ast
from string import Formatter

from movesig.test.support.data import ROOT

TRANSLATING = {"tr", "log", "warn", "InputError", "LimitError", "MovesigError", "Cancelled"}


def messages():
    for layer in "core", "processing", "ui", "plugin":
        for path in (ROOT / layer).rglob("*.py"):
            for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(call, ast.Call) and call.args:
                    name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
                    if name in TRANSLATING:
                        yield f"{path.name}:{call.lineno}", call


def test_no_message_is_built_before_it_is_translated():
    assert [place for place, call in messages() if isinstance(call.args[0], ast.JoinedStr)] == []


def test_every_placeholder_gets_its_value():
    checked = 0
    for place, call in messages():
        given = {keyword.arg for keyword in call.keywords}
        if isinstance(getattr(call.args[0], "value", None), str) and given and None not in given:
            fields = Formatter().parse(call.args[0].value)
            wanted = {name.partition(".")[0] for _, name, _, _ in fields if name}
            assert wanted == given, place
            checked += 1
    assert checked > 100
