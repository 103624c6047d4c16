"""Neighbours, their reasons, and fuzzy models."""

import numpy as np
from qgis.core import QgsFeatureRequest

from movesig.core.fuzzy.explaining import stages
from movesig.core.fuzzy.modelfile import parse_model
from movesig.test.support.headless import rows
from movesig.test.ui.stage import on_plot

QUICKLY = {"GENERATIONS": 3, "POPULATION": 20}


def test_neighbours_are_ranked_explained_and_marked(stage, desktop):
    layer = stage.run_sample("fuzzysimilarity", "cyclones", "TRAJECTORIES", **QUICKLY)
    (table,) = [each for each in stage.project.mapLayers().values() if not each.isSpatial()]
    stage.show("neighbours")
    view, own = stage.views.neighbours, rows(layer)[7]["id"]
    assert stage.model.layer is layer and "Select a trajectory" in view.notice.text()
    layer.selectByExpression(f"id = '{own}'")
    stage.settle()
    listed = [row for row in rows(table) if row["id_a"] == own]
    ranking = [f"{row['rank']}. {row['id_b']}" for row in listed]
    assert [bar.label for bar in view.ranking.bars] == ranking
    assert len(stage.panel.marks.lines) == 1 + len(listed)

    desktop.click(view.ranking.viewport(), view.ranking.row_box(2).center())
    sims = [listed[2][f"sim_{bar.label}"] for bar in view.reasons.bars]
    assert np.allclose([bar.share for bar in view.reasons.bars], sims, atol=1e-4)
    third = next(layer.getFeatures(f"id = '{listed[2]['id_b']}'"))
    assert stage.panel.marks.lines[-1].shape.equals(third.geometry())
    assert view.rules.isVisible() and "then similarity is" in view.rules.text()

    stage.iface.setActiveLayer(table)
    table.selectByExpression(f"id_a = '{own}' and rank = 1")
    stage.settle()
    assert [bar.label for bar in view.ranking.bars] == ranking
    assert not stage.panel.marks.isVisible()


def test_a_model_file_opens_and_field_names_stay_text(stage, desktop, tmp_path):
    points, suited = stage.sample("cyclones")
    points = stage.project.addMapLayer(points.materialize(QgsFeatureRequest()))
    points.dataProvider().renameAttributes({points.fields().lookupField("wind"): "<i>w"})
    points.updateFields()
    path, settings = tmp_path / "model.json", {**suited, "INTERNAL_FIELDS": ["<i>w"], **QUICKLY}
    layer = stage.run("fuzzysimilarity", points, "TRAJECTORIES", MODEL_OUTPUT=str(path), **settings)
    layer.selectByIds([1])
    stage.show("neighbours")
    assert "&lt;i&gt;w is" in stage.views.neighbours.rules.text()

    stage.model.show_model_file(path)
    stage.settle()
    view, chain = stage.views.fuzzy, stages(parse_model(path.read_text()))
    step = [each.own.name for each in chain].index("<i>w")
    view.part.setCurrentIndex(step)
    view.refresh()
    assert view.stage.surface.getAxis("bottom").label.toPlainText().strip() == "<i>w"
    desktop.move(view.stage.viewport(), on_plot(view.stage.surface.getViewBox(), 0.8, 0.3))
    expected = chain[step].subsystem.infer(np.array([0.3]), np.array([0.8]))[0]
    assert abs(float(view.readout.text().split()[1].rstrip(",")) - expected) < 0.02

    view.part.setCurrentIndex(len(chain))
    view.refresh()
    desktop.move(view.front.viewport())
    assert "RMSE: training" in view.readout.text()

    path.write_text("{}")
    stage.model.show_model_file(path)
    assert stage.panel.notice.isVisible() and "not a Movement Sig" in stage.panel.notice.text()
