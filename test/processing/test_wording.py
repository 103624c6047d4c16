"""Messages name parameters as their reader knows them, and leave users' text alone."""

import pickle

import pytest
from qgis.core import QgsApplication, QgsProcessingException

from movesig.core.errors import InputError
from movesig.processing.setting_names import with_labels, worded
from movesig.test.support import headless
from movesig.test.support.points import sample


@pytest.fixture
def algorithm(qgis):
    return QgsApplication.processingRegistry().createAlgorithmById("movesig:sesicluster")


@pytest.fixture
def label(algorithm, monkeypatch):
    """Moves to the desktop, and gives the label of a parameter there."""
    monkeypatch.setattr("movesig.processing.setting_names.on_desktop", True)
    return lambda name: f"“{algorithm.parameterDefinition(name).description().split(' (')[0]}”"


def refusal(**parameters):
    with pytest.raises(QgsProcessingException) as caught:
        headless.run("sesicluster", **{**sample("traffic"), **parameters})
    return str(caught.value)


def test_commands_read_ids(algorithm):
    said = worded(algorithm, "Set `max_gap_s` or STEP, not {field}.", {"field": "`ids`"})
    assert said == "Set MAX_GAP or STEP, not `ids`."


def test_the_desktop_reads_labels(label):
    assert label("MIN_DURATION") in refusal(MIN_DURATION=1e6)
    assert refusal(WINDOW=-1).startswith(f"{label('WINDOW')} must be")
    assert refusal(WINDOW="nan").startswith(f"{label('WINDOW')} must be")
    log = headless.run("sesicluster", **sample("traffic")).log
    assert label("STILL_SPEED") in log
    assert "STILL_SPEED" not in log


@pytest.mark.parametrize("field", ["LENGTH", "`ids`", "{name}"])
def test_users_text_stays_though_it_looks_like_a_parameter(label, field):
    said = refusal(ID_FIELD=field)
    assert label("INPUT") in said
    assert f'"{field}"' in said


def test_remedies_are_worded_and_commands_in_them_are_not(algorithm, label):
    said = worded(algorithm, "No CRS. {remedy}", {"remedy": "Raise STEP, as in STEP=5."})
    assert said == f"No CRS. Raise {label('STEP')}, as in STEP=5."


def test_an_error_from_another_process_is_worded_for_the_panel(label):
    error = pickle.loads(pickle.dumps(InputError("`time` has {text}.", text="STEP")))
    assert with_labels(error) == f"{label('TIME_FIELD')} has STEP."
