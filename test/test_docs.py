"""The manual's commands run, its links lead somewhere, and its reference is current."""

import os
import re
import subprocess
import sys

import pytest

from movesig.test.support.data import ROOT
from movesig.test.support.headless import QGIS_PROCESS, rows

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_the_tutorials_commands_give_every_output(qgis, tmp_path, tmp_path_factory):
    profiles = tmp_path_factory.mktemp("profiles")
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    command = ["bash", "-ec", script.replace("qgis_process", QGIS_PROCESS)]
    environment = {**os.environ, "MOVESIG": str(ROOT), "QGIS_CUSTOM_CONFIG_PATH": str(profiles)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outputs = set(re.findall(r"=(\w+\.(?:gpkg|html|json))", script))
    assert {path.name for path in tmp_path.iterdir()} == outputs
    assert [path.name for path in tmp_path.glob("*.gpkg") if not rows(path)] == ["skipped.gpkg"]


@pytest.mark.skipif("MOVESIG_ENV" not in os.environ, reason="would install an environment")
def test_the_demo_says_where_its_results_are(qgis, tmp_path):
    done = subprocess.run([ROOT / "scripts" / "demo", tmp_path], capture_output=True, text=True)
    assert f"The results are in {tmp_path}" in done.stdout, done.stderr
    assert len(rows(tmp_path / "traffic_episodes.gpkg")) == 15
    assert {row["cluster"] for row in rows(tmp_path / "ship_signatures.gpkg")} >= {1, 2}
    assert len(rows(tmp_path / "cyclones.gpkg")) == 92


def test_the_reference_is_that_of_the_provider():
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, ROOT / "scripts" / "reference"]
    generated = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert generated == (ROOT / "docs" / "algorithms.md").read_bytes(), "run scripts/reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
