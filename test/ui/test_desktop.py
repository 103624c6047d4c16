"""Drives the real desktop with a real mouse. The tests themselves are in `desktop/`."""

import pytest

from movesig.test.support.data import shared
from movesig.test.support.desktop import run_in_desktop

INSIDE = "movesig.test.ui.inside:run_tests"


def test_a_newcomer_on_a_dark_high_dpi_screen():
    assert run_in_desktop(INSIDE, "newcomer", theme="Night Mapping", scale=2, size=(1300, 850))


def test_links_between_plots_and_map():
    assert run_in_desktop(INSIDE, "signatures", "cutting", "timeline", "similarity")


def test_answers_in_the_panel():
    assert run_in_desktop(INSIDE, "clusters", "playing", "answers")


@pytest.mark.parametrize("theme", ["default", "Night Mapping"])
def test_four_jobs_on_a_small_screen(theme):
    shared("ais_new_york.csv")
    assert run_in_desktop(INSIDE, "jobs", theme=theme, size=(1366, 768)) == 4


def test_changes_around_the_panel():
    assert run_in_desktop(INSIDE, "survival")
