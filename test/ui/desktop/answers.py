"""Every question of the welcome page, and the matrix of association."""

import numpy as np
import pytest

from movesig.test.support.headless import rows
from movesig.test.ui.analyst import Analyst
from movesig.test.ui.stage import selected


def test_every_question_gets_an_answer_on_the_samples(stage, desktop):
    welcome, analyst = stage.panel.welcome, Analyst(stage, "samples")
    desktop.click(welcome.samples)
    stage.settle()
    assert len(welcome.questions) == 10
    for question in welcome.questions:
        analyst.ask(question).selectByIds([1])
        assert stage.model.source.layer.name() == "Ships in New York harbour"
        for at in range(stage.views.tabs.count()):
            stage.views.tabs.setCurrentIndex(at)
            stage.settle()
            views = [view for view in stage.views.views.values() if view.isVisible()]
            assert [view.notice.text() for view in views] == [""] * len(views), question


def test_the_matrix_shows_each_pairs_value_and_selects_it(stage, desktop):
    layer, view = stage.run_sample("association", "animals"), stage.views.association
    matrix, names = view.plot.matrix, view.plot.matrix.names
    for row in rows(layer):
        k, l = names.index(row["id_k"]), names.index(row["id_l"])
        assert matrix.values[k, l] == matrix.values[l, k] == pytest.approx(row["prox"])
        assert matrix.starred[k, l] == (row["p_value"] < 0.05)
    assert np.count_nonzero(~np.isnan(matrix.values)) == 2 * layer.featureCount()

    k, l = np.unravel_index(np.nanargmax(matrix.values), matrix.values.shape)
    assert abs(k - l) == 1
    desktop.click(view.plot.viewport(), view.plot.cell(k, l).center())
    assert selected(layer, "prox") == [max(row["prox"] for row in rows(layer))]
    desktop.click(view.plot.viewport(), view.plot.cell(0, -1).center())
    partners = [row for row in rows(layer) if names[0] in (row["id_k"], row["id_l"])]
    assert selected(layer, "prox") == sorted(row["prox"] for row in partners)
