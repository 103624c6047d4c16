"""Neighbours, their reasons, and fuzzy models."""

import numpy as np
import pytest
from qgis.core import QgsFeatureRequest

from movesig.core.fuzzy.explaining import stages
from movesig.core.fuzzy.modelfile import parse_model
from movesig.processing.samples import SAMPLES
from movesig.test.support.headless import rows
from movesig.test.ui.stage import on_plot

QUICKLY = {"GENERATIONS": 3, "POPULATION": 20}


def test_neighbours_are_ranked_explained_and_marked(stage, desktop):
    layer = stage.run_sample("fuzzysimilarity", "cyclones", "TRAJECTORIES", **QUICKLY)
    (table,) = [
        each for each in stage.project.mapLayers().values() if "rank" in each.fields().names()
    ]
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
    table.selectByExpression(f"id_a = '{own}' and rank = 3")
    stage.settle()
    assert [bar.label for bar in view.ranking.bars] == ranking
    assert stage.panel.marks.lines[-1].shape.equals(table.selectedFeatures()[0].geometry())


def test_a_stretch_finds_what_the_algorithm_finds(stage, desktop):
    layer, view = stage.run_sample("cdtw", "cyclones", "TRAJECTORIES"), stage.views.search
    own, points = (
        max(rows(layer), key=lambda row: row["t_start"].secsTo(row["t_end"])),
        stage.model.source.layer,
    )
    layer.selectByExpression(f"id = '{own['id']}'")
    desktop.click(stage.views.find)
    view.stretch.setUpperValue(50)
    stage.settle()
    desktop.click(view.button)
    desktop.wait_until(lambda: stage.model.layer is not layer)
    stage.settle()
    found = rows(stage.model.layer)
    assert len(stage.panel.marks.lines) == 1 + len(found) == 11

    halfway = own["t_start"].addSecs(own["t_start"].secsTo(own["t_end"]) // 2)
    query = {
        "QUERY_FILTER": f"track_id = '{own['id']}'",
        "QUERY_END": halfway.toString("yyyy-MM-dd HH:mm"),
    }
    asked = stage.run("cdtw", points, **SAMPLES["cyclones"].parameters, **query, MATCH="part")
    assert [(r["id_b"], r["similarity"]) for r in found] == [
        (r["id_b"], r["similarity"]) for r in rows(asked)
    ]


def train(stage, button):
    before = stage.model.layer
    stage.settle()
    stage.desktop.click(button)
    stage.desktop.wait_until(lambda: not stage.views.teach.running)
    stage.settle()
    assert stage.model.layer is not before, stage.views.teach.lesson.text()
    return stage.views.teach.lesson.text()


def test_labels_teach_weights_and_predict_the_rest(stage, desktop):
    layer, view = stage.run_sample("cdtw", "cyclones", "TRAJECTORIES"), stage.views.teach
    basin = {row["track_id"]: row["genesis_basin"] for row in rows(stage.model.source.layer)}
    stage.show("teach")
    for label in "NA", "EP":
        layer.selectByIds([f.id() for f in layer.getFeatures() if basin[f["id"]] == label][:15])
        desktop.click(view.label)
        view.label.lineEdit().selectAll()
        desktop.type(label)
        desktop.click(view.apply)
        stage.settle()
    lesson = train(stage, view.learn_labels)
    assert "another nearest neighbour" in lesson and "The weight of position" in lesson
    assert np.mean([row["predicted"] == basin[row["id"]] for row in rows(stage.model.layer)]) > 0.9


@pytest.mark.parametrize("meaningful", [True, False])
def test_ratings_teach_rules_or_are_said_to_teach_nothing(stage, desktop, meaningful):
    layer, view = stage.run_sample("cdtw", "cyclones", "TRAJECTORIES"), stage.views.teach
    stage.show("teach")
    desktop.click(view.next_pair)
    rng = np.random.default_rng(0)
    for _ in range(60):
        a, b = (each.geometry().centroid() for each in layer.selectedFeatures())
        grade = max(4 - round(a.distance(b) / 8), 0) if meaningful else rng.integers(5)
        view.grades[grade / 4].click()
    assert "Rated: 60" in view.rated.text()
    assert ("nothing" in train(stage, view.learn_ratings)) != meaningful
    assert "Rated: 60" in view.rated.text() and stage.model.fuzzy is not None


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
