"""Messages are whole templates, so that gettext can extract them and translators reorder them."""

import ast
import io
import subprocess
import zipfile
from string import Formatter

from babel.messages import mofile, pofile

from movesig.test.support.bare import bare_environment, build_zip
from movesig.test.support.data import ROOT
from movesig.test.support.headless import QGIS_PROCESS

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


def test_a_translation_of_the_extracted_text_reaches_qgis(tmp_path):
    template = subprocess.run([ROOT / "scripts" / "messages"], capture_output=True, check=True)
    catalogue = pofile.read_po(io.BytesIO(template.stdout), "de")
    assert "What sets it apart" in catalogue
    assert "`facing` needs a `reference`, and must name another object." in catalogue
    catalogue["Label relative movement (QTC)"].string = "Relative Bewegung benennen"

    profile = tmp_path / "profiles" / "default"
    with zipfile.ZipFile(build_zip(tmp_path)) as archive:
        archive.extractall(profile / "python" / "plugins")
    folder = profile / "python/plugins/movesig/resources/locale/de/LC_MESSAGES"
    folder.mkdir(parents=True)
    with (folder / "movesig.mo").open("wb") as file:
        mofile.write_mo(file, catalogue)
    (profile / "QGIS").mkdir()
    settings = "[locale]\noverrideFlag=true\nuserLocale=de_AT\n[PythonPlugins]\nmovesig=true\n"
    (profile / "QGIS" / "QGIS3.ini").write_text(settings)
    environment = bare_environment(QGIS_CUSTOM_CONFIG_PATH=tmp_path)
    listed = subprocess.run([QGIS_PROCESS, "list"], capture_output=True, env=environment, cwd="/")
    assert b"movesig:qtclabel\tRelative Bewegung benennen" in listed.stdout
