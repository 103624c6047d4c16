"""The Clusters view: cards, names, breakdowns, phases, and the way to paper."""

import base64
from collections import Counter

import numpy as np
import pytest
from qgis.core import QgsLayoutItemLegend, QgsLayoutItemPicture, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QPointF
from qgis.PyQt.QtGui import QDesktopServices

from movesig.test.support.headless import rows
from movesig.test.ui.stage import legend, selected


@pytest.fixture
def view(stage, ships):
    stage.show("clusters")
    return stage.views.clusters


def test_a_card_gives_its_size_and_selects_its_cluster_or_its_typical_pair(desktop, ships, view):
    sizes, cards = Counter(row["cluster"] for row in rows(ships)), view.cards
    assert [int(card.size.split()[0]) for card in cards.cards] == [sizes[n] for n in view.numbers]
    assert all(len(card.paths) == 2 and card.description for card in cards.cards[:5])

    desktop.click(cards.viewport(), cards.places[1].words.center())
    assert selected(ships, "cluster") == [2] * sizes[2]
    desktop.click(cards.viewport(), cards.places[0].sketch.center())
    assert (selected(ships, "cluster"), selected(ships, "typical")) == ([1], [1])


def test_a_name_goes_to_the_file_and_the_legend_and_outlives_a_cut(stage, tmp_path):
    path = str(tmp_path / "kinds.gpkg")
    layer = stage.run_sample("sesicluster", "ships", CLUSTERS=4, OUTPUT=path)
    before = stage.model.labels
    finer = stage.model.result.tree.labels_at(stage.model.result.tree.height_for(5, True))
    whole = next(n for n in (1, 2, 3, 4) if len(set(finer[before == n])) == 1)
    stage.rename(whole, "<b>Tugs</b> [% 1 %]")

    def named():
        return {row["sig_id"] for row in rows(path) if row["cluster_name"] == "<b>Tugs</b> [% 1 %]"}

    members = {row["sig_id"] for row in rows(path) if row["cluster"] == whole}
    assert named() == members and not layer.isEditable()
    assert f"{whole}: <b>Tugs</b> [% 1 %]" in legend(layer)

    stage.views.cut.count.setValue(5)
    stage.settle()
    assert all(": " in label for label in legend(layer)[:5])
    split = next(n for n in range(1, 6) if np.any(before[finer == n] != whole))
    stage.rename(split, "Ferries")
    assert f"{split}: Ferries" in legend(layer) and not layer.isEditable()
    stage.desktop.click(stage.views.cut.store)
    stage.settle()
    assert layer.commitChanges() and named() == members
    assert {row["cluster_name"] for row in rows(path) if row["cluster"] == split} == {"Ferries"}


def test_a_filter_leaves_the_other_cards_as_they_are(stage, ships, view):
    titles = [card.title for card in view.cards.cards]
    ships.setSubsetString("cluster <> 2")
    stage.settle()
    assert [card.title for card in view.cards.cards] == titles[:1] + titles[2:]
    assert all(card.description for card in view.cards.cards)


def test_the_legend_follows_a_name_that_is_undone(stage, ships, view):
    stage.rename(1, "First")
    ships.startEditing()
    stage.rename(1, "Second")
    assert ships.isModified() and legend(ships)[0] == "1: Second"
    ships.undoStack().undo()
    stage.settle()
    assert legend(ships)[0] == view.cards.cards[0].title == "1: First"


def test_a_breakdown_counts_and_selects(stage, desktop, ships, view):
    stage.choose(view.by, "Object k")
    commonest, count = Counter(row["id_k"] for row in rows(ships)).most_common(1)[0]
    assert (view.stacks.bars[0].label, view.stacks.counts[0].sum()) == (commonest, count)
    assert view.stacks.counts.sum() == ships.featureCount()

    part = view.stacks.counts[0].argmax()
    middle = view.stacks.part_edges(0)[part : part + 2].mean()
    desktop.click(view.stacks.viewport(), QPointF(middle, view.stacks.row_box(0).center().y()))
    whose = commonest, view.numbers[part]
    assert selected(ships) == [
        r["sig_id"] for r in rows(ships) if (r["id_k"], r["cluster"]) == whose
    ]


def test_phases_lie_along_time_and_each_path_is_drawn_once(stage, desktop):
    layer, view = stage.run_sample("hypersesi", "ships", WINDOW=600), stage.views.clusters
    desktop.click(view.phases.viewport(), view.phases.place_of(2))
    assert selected(layer) == [3]
    assert view.phases.place_of(1).x() < view.phases.place_of(2).x()

    ships = len({row["VesselName"] for row in rows(stage.model.source.layer)})
    assert all(len(f.geometry().asGeometryCollection()) <= ships for f in layer.getFeatures())
    assert all(each.symbol().symbolLayerCount() == 1 for each in layer.renderer().categories())


def test_find_like_this_ranks_by_the_signatures_distance(stage, desktop, ships, view):
    ships.selectByExpression("cluster = 2 and typical = 1")
    (own,) = stage.model.selection
    desktop.click(stage.views.find)
    alike, distances = stage.views.alike, stage.model.result.signed.comparison.matrix()[own]
    assert np.allclose(distances[alike.rows], np.sort(np.delete(distances, own))[:10])
    assert sorted(int(dot.label) for dot in stage.panel.marks.dots) == list(range(1, 11))
    found = sorted(alike.rows + 1)
    desktop.click(alike.select_all)
    assert selected(ships) == found and not stage.panel.marks.isVisible()


def test_one_click_lays_out_the_map_and_the_plots(stage, desktop, ships, view, tmp_path):
    stage.rename(1, "Ferries")
    designer = stage.print_layout()
    layout = designer.layout()
    (picture,) = [each for each in layout.items() if isinstance(each, QgsLayoutItemPicture)]
    assert b"Ferries" in base64.b64decode(picture.picturePath().removeprefix("base64:"))
    (key,) = [each for each in layout.items() if isinstance(each, QgsLayoutItemLegend)]
    assert key.model().rootGroup().findLayerIds() == [ships.id()]

    stage.views.show_tab("dendrogram")
    stage.settle()
    stage.panel.toolbar.print.trigger()
    designer.close()
    assert stage.project.write(str(tmp_path / "printed.qgz"))
    reopened = QgsProject()
    assert reopened.read(str(tmp_path / "printed.qgz"))
    (layout,) = reopened.layoutManager().printLayouts()
    pictures = [each for each in layout.items() if isinstance(each, QgsLayoutItemPicture)]
    assert sorted(each.id() for each in pictures) == ["Clusters", "Dendrogram", "Signature"]
    assert not any(each.isMissingImage() for each in pictures)


def test_the_report_has_the_names_and_a_map_of_each(stage, ships, view, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    stage.rename(2, "<i>Tugs")
    stage.export("Report", tmp_path / "named")
    page = (tmp_path / "named.html").read_text(encoding="utf-8")
    assert "2: &lt;i&gt;Tugs</h3>" in page and "<i>Tugs" not in page
    assert page.count("<script>draw(") == 1 + len(view.numbers)
    assert [url.fileName() for url in opened] == ["named.html"]


def test_a_layer_of_version_1_gets_names_too(stage, tmp_path, request):
    stored = request.path.parents[2] / "stored" / "1" / "signatures.geojson"
    (tmp_path / "old.geojson").write_bytes(stored.read_bytes())
    stage.project.addMapLayer(QgsVectorLayer(str(tmp_path / "old.geojson"), "old"))
    stage.settle()
    assert all(card.name for card in stage.views.clusters.cards.cards)
    stage.rename(2, "Meetings")
    names = [row["cluster_name"] for row in rows(str(tmp_path / "old.geojson"))]
    assert names == [None, None, None, "Meetings", "Meetings"]
    assert not stage.model.result.problems
