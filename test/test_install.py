"""The four ways to install, each tried outside the checkout. These download packages."""

import configparser
import shutil
import subprocess
import sys
import zipfile

import pytest

from movesig.test.support.bare import bare_environment, bare_variables, build_zip
from movesig.test.support.data import ROOT
from movesig.test.support.desktop import run_in_desktop
from movesig.test.support.headless import qgis_process, rows
from movesig.test.support.points import sample

needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


def plugins_folder(profiles):
    folder = profiles / "profiles" / "default" / "python" / "plugins"
    folder.mkdir(parents=True)
    return folder


def traffic_clusters(environment, folder):
    output = folder / "signatures.gpkg"
    qgis_process("sesicluster", environment, **sample("traffic"), OUTPUT=output)
    return [row["cluster"] for row in rows(output)]


def test_the_zip_meets_the_plugin_repositorys_rules(tmp_path):
    path = build_zip(tmp_path)
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path)
    assert path.stat().st_size < 25e6
    assert {name.split("/")[0] for name in names} == {"movesig"}
    assert {"movesig/LICENSE", "movesig/__init__.py"} <= set(names)
    assert not [name for name in names if "/." in name or name.endswith((".pyc", ".so", ".exe"))]

    metadata = configparser.ConfigParser()
    metadata.read(tmp_path / "movesig" / "metadata.txt")
    for key in "name description about version author email repository tracker homepage".split():  # noqa: SIM905
        assert metadata["general"][key]
    assert f"movesig/{metadata['general']['icon']}" in names
    assert f"## {metadata['general']['version']}" in (ROOT / "CHANGELOG.md").read_text()
    subprocess.run([sys.executable, "-m", "bandit", "-q", "-r", tmp_path / "movesig"], check=True)


def test_from_the_zip_on_a_bare_qgis_one_command_brings_the_packages(qgis, tmp_path):
    with zipfile.ZipFile(build_zip(tmp_path)) as archive:
        archive.extractall(plugins_folder(tmp_path))
    bare = bare_environment(QGIS_CUSTOM_CONFIG_PATH=tmp_path)
    training = {**sample("cyclones"), "GENERATIONS": 2, "OUTPUT": tmp_path / "model.json"}
    try:
        qgis_process("trainfuzzy", bare, **training)
    except RuntimeError as error:
        said = str(error)
    else:
        pytest.skip("this QGIS already has the packages")
    assert "scikit-fuzzy" in said
    assert "qgis_process run movesig:installpackages" in said
    assert "Traceback" not in said

    with pytest.raises(RuntimeError, match="pip failed, and nothing was installed"):
        qgis_process("installpackages", {**bare, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""})
    assert qgis_process("installpackages", bare)["INSTALLED"] > 0
    assert qgis_process("installpackages", bare)["INSTALLED"] == 0
    (packages,) = tmp_path.glob("profiles/default/python/movesig-packages/*")
    assert (packages / "skfuzzy").is_dir()
    assert not list(packages.glob("numpy*"))
    assert traffic_clusters(bare, tmp_path) == [1, 1, 1, 2, 2]
    qgis_process("trainfuzzy", bare, **training, REPORT=tmp_path / "model.html")


def test_from_the_zip_to_a_dendrogram_without_a_terminal(tmp_path):
    shutil.copy(ROOT / "test" / "ui" / "desktop" / "first_install.py", tmp_path)
    bare = bare_variables()
    bare["PYTHONPATH"] = f"{tmp_path}:{bare['PYTHONPATH']}".rstrip(":")
    scenario = "first_install:install_and_run", str(build_zip(tmp_path))
    question, leaves, seconds = run_in_desktop(*scenario, enabled=False, environment=bare)
    print(f"{question} {seconds:.0f} s")
    assert question is None or "scikit-fuzzy" in question
    assert leaves > 100


@needs_git
def test_from_a_clone_in_a_fresh_profile(qgis, tmp_path):
    subprocess.run(["git", "clone", "-q", ROOT, plugins_folder(tmp_path) / "movesig"], check=True)
    environment = bare_environment(QGIS_CUSTOM_CONFIG_PATH=tmp_path)
    packages = next(
        path for path in sys.path if path.startswith(sys.prefix) and "-packages" in path
    )
    environment["PYTHONPATH"] = f"{packages}:{environment['PYTHONPATH']}"
    assert traffic_clusters(environment, tmp_path) == [1, 1, 1, 2, 2]


@pytest.mark.parametrize("way", ["wheel", pytest.param("git", marks=needs_git)])
def test_pip_gives_the_core_and_the_documented_api_runs(tmp_path, way):
    pip, source = [sys.executable, "-m", "pip", "-q"], f"git+{ROOT.as_uri()}"
    if way == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
        (source,) = tmp_path.glob("*.whl")
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", tmp_path / "site", source], check=True
    )
    assert {path.name for path in (tmp_path / "site" / "movesig").iterdir()} <= {
        "__init__.py",
        "__pycache__",
        "core",
    }

    blocks = (ROOT / "docs" / "api.md").read_text(encoding="utf-8").split("```python\n")[1:]
    script = "\n".join(
        ["import sys; sys.modules['qgis'] = None", *(b.split("```")[0] for b in blocks)]
    )
    environment = bare_environment(PYTHONPATH=tmp_path / "site")
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    expected = [line.partition("  # ")[2] for line in script.splitlines() if "print(" in line]
    assert expected
    assert done.stdout.splitlines() == expected, done.stderr
