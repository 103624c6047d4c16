import re
from contextlib import suppress

import pytest
from qgis.core import QgsApplication, QgsProcessingException, QgsVectorLayer

from movesig.processing import packages
from movesig.processing.algorithm import MovementAlgorithm
from movesig.processing.likely_fields import likely_id, likely_time
from movesig.processing.resources import RESOURCES
from movesig.test.support import headless
from movesig.test.support.data import DATASETS, shared
from movesig.test.support.points import sample

PROMISED = {
    "qtclabel",
    "findpattern",
    "sesicluster",
    "hypersesi",
    "cdtw",
    "trainfuzzy",
    "fuzzysimilarity",
    "comparecontexts",
    "installpackages",
}


def test_every_algorithm_and_parameter_explains_itself(qgis):
    offered = QgsApplication.processingRegistry().providerById("movesig").algorithms()
    algorithms = [each for each in offered if isinstance(each, MovementAlgorithm)]
    assert {algorithm.name() for algorithm in algorithms} >= PROMISED
    for algorithm in algorithms:
        assert algorithm.shortDescription()
        assert len(algorithm.shortHelpString()) > 200
        assert (RESOURCES / "icons" / f"{algorithm.name()}.svg").exists()
        for definition in algorithm.parameterDefinitions():
            assert re.fullmatch("[A-Z_]+", definition.name())
            assert definition.help().endswith("."), definition.name()
            if definition.type() == "enum":
                assert definition.usesStaticStrings()


@pytest.mark.parametrize("name", DATASETS)
def test_the_likely_fields_of_real_files(qgis, name):
    dataset = DATASETS[name]
    fields = QgsVectorLayer(str(shared(dataset.file))).fields()
    assert (likely_id(fields), likely_time(fields)) == (dataset.id, dataset.time)


def test_row_numbers_are_not_suggested_as_ids(qgis):
    fields = QgsVectorLayer("Point?field=fid:int&field=seen:datetime", "", "memory").fields()
    assert (likely_id(fields), likely_time(fields)) == ("", "seen")


@pytest.mark.parametrize("module", ["plotly", "jinja2"])
def test_only_a_report_needs_its_packages_and_says_so_before_the_work(
    qgis, monkeypatch, tmp_path, module
):
    monkeypatch.setitem(packages.PACKAGES, module, [packages.Package(module, (999,))])
    feedback = headless.Feedback()
    with pytest.raises(QgsProcessingException, match=f"missing: {module}"):
        headless.run("sesicluster", feedback, **sample("traffic"), REPORT=str(tmp_path / "a.html"))
    assert feedback.progress() == 0
    assert headless.run("sesicluster", **sample("traffic")).rows()


def test_the_source_uses_only_the_public_functions_of_processing():
    imports = [
        line.split("#")[0].strip()
        for folder in ("plugin", "processing", "ui")
        for path in (RESOURCES.parent / folder).rglob("*.py")
        for line in path.read_text(encoding="utf-8").splitlines()
        if re.match(r"\s*(from|import) (processing|qgis\._|qgis\.processing)", line)
    ]
    assert set(imports) == {"from processing import createAlgorithmDialog"}


@pytest.mark.parametrize(("id_field", "warned"), [(None, True), ("track_id", False)])
def test_a_run_names_the_likely_id_field_if_none_is_chosen(qgis, id_field, warned):
    feedback = headless.Feedback()
    with suppress(QgsProcessingException):  # as one object, the storms may be refused
        headless.run("cdtw", feedback, **{**sample("cyclones"), "ID_FIELD": id_field})
    assert ('ID_FIELD is empty. If "track_id"' in feedback.textLog()) == warned
