"""Every plot is drawn, pointed at, clicked and exported."""

import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from qgis.PyQt.QtCore import QEvent, QPointF, Qt
from qgis.PyQt.QtGui import QColor, QIcon, QImage, QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication

from movesig.core.clock import Clock
from movesig.core.fuzzy.explaining import stages
from movesig.core.fuzzy.model import Candidate, Model, Target
from movesig.core.fuzzy.system import Subsystem, System
from movesig.core.qtc.pairing import pair_up
from movesig.core.qtc.relations import Calculus
from movesig.core.qtc.timeline import timeline_of
from movesig.core.sesi.cells import Cells
from movesig.core.sesi.mosaic import SINGLE, Mosaic
from movesig.core.similarity.scoring import WeightedCdtw
from movesig.core.similarity.variables import POSITION, SPEED, Sampling
from movesig.core.space import Space
from movesig.processing import palette
from movesig.test.support.walks import as_tracks, straight
from movesig.ui.plots.bars import Bar, BarsPlot
from movesig.ui.plots.cards import Card, CardsPlot
from movesig.ui.plots.dendrogram import DendrogramPlot
from movesig.ui.plots.fuzzy import FrontPlot, StagePlot
from movesig.ui.plots.grid import Grid
from movesig.ui.plots.lanes import LanesPlot, Spells
from movesig.ui.plots.matrix import Matrix, MatrixPlot
from movesig.ui.plots.plot import pg
from movesig.ui.plots.raster import Panel
from movesig.ui.plots.scale import Scale
from movesig.ui.plots.signature import SignaturePlot
from movesig.ui.plots.stacks import StacksPlot
from movesig.ui.plots.timeline import TimelinePlot

APPLICATION = QApplication([])
LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


@pytest.fixture(autouse=True)
def no_error_in_callbacks(monkeypatch):
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda *error: errors.append(error[1]))
    yield
    if errors:
        raise errors[0]


@pytest.fixture
def colours(tmp_path):
    """Exports a plot both ways, and gives the colours in its picture."""

    def export(plot):
        (tmp_path / "plot.svg").write_bytes(plot.svg())
        assert len(list(ElementTree.parse(tmp_path / "plot.svg").iter())) > 10
        (tmp_path / "plot.png").write_bytes(plot.png())
        image = QImage(str(tmp_path / "plot.png"))
        pixels = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint32)
        return {QColor(pixel).name().upper() for pixel in np.unique(pixels).tolist()}

    return export


def shown(plot):
    plot.resize(350, 350)
    plot.show()
    QTest.qWait(30)
    return plot


def heard(signal):
    calls = []
    signal.connect(lambda *arguments: calls.append(arguments))
    return calls


def at(box, x, y):
    return box.mapViewToScene(QPointF(x, y))


def move(plot, place, buttons=NONE):
    """What the plot says about that place."""
    said, keys = heard(plot.pointed), Qt.KeyboardModifier.NoModifier
    on_screen = plot.viewport().mapToGlobal(place)
    event = QMouseEvent(QEvent.Type.MouseMove, place, on_screen, NONE, buttons, keys)
    QApplication.sendEvent(plot.viewport(), event)
    QTest.qWait(20)
    return said[-1][0]


def click(plot, place):
    move(plot, place)
    QTest.mouseClick(plot.viewport(), LEFT, pos=place.toPoint())


def test_this_is_qt_6():
    assert pg.Qt.QT_LIB == "PyQt6"


def test_dendrogram(colours):
    plot = DendrogramPlot()
    plot.show_tree(np.array([0.1, 0.8, 0.2, np.nan]), str)
    plot.show_clusters(np.array([1, 1, 2, 2, 0]), 0.5)
    plot.show_selection(np.arange(5) == 2)
    picks, cuts = heard(shown(plot).picked), heard(plot.cut_dragged)
    assert {*palette.SERIES[:2], "#FFD500"} <= colours(plot)

    click(plot, at(plot.box, 2.5, 0.3))
    assert np.flatnonzero(picks[0][0]).tolist() == [2, 3]

    start, end = at(plot.box, 1, 0.5), at(plot.box, 1, 0.15)
    move(plot, start)
    QTest.mousePress(plot.viewport(), LEFT, pos=start.toPoint())
    for place in (start + end) / 2, end:
        move(plot, place, LEFT)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=end.toPoint())
    assert cuts[-1][0] == pytest.approx(0.15, abs=0.01)


@pytest.mark.parametrize("panels", [1, 3])
@pytest.mark.parametrize("mosaic", [SINGLE, Mosaic.of([("a", "b"), ("a", "<c>"), ("b", "<c>")])])
def test_signature(colours, mosaic, panels):
    cells, plot = Cells(Calculus.B, 2), SignaturePlot()
    both_approach_then_hold = cells.cell_of([0, 4])
    grid = Grid(cells, 2, mosaic, np.array([0]), np.array([both_approach_then_hold]))
    plot.show_panels(grid, [Panel("title", np.ones(1), Scale("times", 1))] * panels)
    picks = heard(shown(plot).picked)
    assert {palette.RAMP[0], palette.RAMP[-1], palette.INFEASIBLE} <= colours(plot)
    click(plot, at(plot.rasters[panels - 1], 1.5, 1.5))
    assert picks == [(0, both_approach_then_hold, False)]


def test_a_lone_cell_stays_visible_and_clickable_in_the_largest_raster():
    cells, plot = Cells(Calculus.B, 6), SignaturePlot()
    cell = cells.cell_of([0, 4] * 3)
    grid = Grid(cells, 6, SINGLE, np.array([0]), np.array([cell]))
    plot.show_panels(grid, [Panel("", np.ones(1), Scale("times", 1))])
    picks = heard(shown(plot).picked)
    place = at(plot.rasters[0], 91.5, 91.5)
    assert (
        plot.grab().toImage().pixelColor(int(place.x()), int(place.y())).name().upper()
        == palette.RAMP[-1]
    )
    click(plot, place)
    assert picks == [(0, cell, False)]


@pytest.mark.parametrize("unit_s", [None, 0.5])
def test_timeline(colours, unit_s):
    tracks = as_tracks({"a": straight((0, 0), (1, 0)), "b": straight((9, 1), (-1, 0))})
    plot = TimelinePlot()
    plot.show_timeline(
        timeline_of(pair_up(tracks), 0, 1, 0, 1),
        (0, 3_000_000),
        Clock(bool(unit_s), unit_s or 1),
        "Distance",
    )
    times = heard(shown(plot).moved)
    assert {palette.relation_colour("(- -)"), palette.relation_colour("(+ +)")} <= colours(plot)
    move(plot, at(plot.box, 4 / (unit_s or 1), 1))
    assert times[-1][0] == pytest.approx(4e6, rel=0.02)


def test_bars(colours):
    plot = BarsPlot("Bars")
    plot.show_bars([Bar("a", 0.5, "½", "#123456"), Bar("b", np.nan, "", detail="missing")])
    picks = heard(shown(plot).picked)
    assert "#123456" in colours(plot)
    assert move(plot, plot.row_box(1).center()) == "missing"
    click(plot, plot.row_box(1).center())
    assert picks == [(1,)]


def test_cards(colours):
    plot = CardsPlot("Cards", QIcon())
    paths = [np.array([[0, 0], [1, 1.0]]), np.array([[1, 0], [1, 0.0]])]
    plot.show_cards([Card("1: a", "a", "3 of 4", "words", "#123456", paths)] * 2)
    picks, names = heard(shown(plot).picked), heard(plot.renamed)
    assert "#123456" in colours(plot)
    click(plot, plot.places[1].words.center())
    click(plot, plot.places[0].pencil.center())
    QTest.keyClicks(plot.editor, "b")
    QTest.keyClick(plot.editor, Qt.Key.Key_Return)
    assert (picks, names) == ([(1, False)], [(0, "b")])


def test_stacks(colours):
    plot = StacksPlot("Stacks")
    plot.show_stacks(["a", "b"], np.array([[1, 3], [0, 0]]), ["#123456", "#654321"])
    picks = heard(shown(plot).part_picked)
    assert {"#123456", "#654321"} <= colours(plot)
    click(plot, plot.track(0).center())
    assert picks == [(0, 1, False)]


@pytest.mark.parametrize("count", [3, 5_000])
def test_lanes(colours, count):
    plot, lane = LanesPlot("Lanes"), np.arange(count)
    start_us = lane * 1_000_000
    spells = Spells(
        list(map(str, lane)), lane, start_us, start_us + 10**6, lane % 2, palette.SERIES
    )
    plot.show_spells(spells, Clock())
    picks = heard(shown(plot).picked)
    assert colours(plot) & set(palette.SERIES[:2])
    plot.bring_into_view(np.array([2]))
    click(plot, plot.place_of(2))
    assert picks == [(2, False)]


def test_matrix(colours):
    plot, values = MatrixPlot("Matrix"), np.array([[np.nan, 1], [1, np.nan]])
    plot.show_matrix(Matrix(["a", "b"], values, values > 0, values > 0, Scale("prox", 1)))
    picks = heard(shown(plot).picked)
    assert palette.RAMP[-1] in colours(plot)
    for row, column in (0, 1), (1, -1):
        click(plot, plot.cell(row, column).center() + QPointF(25, 0))
    assert picks == [(0, 1, False), (1, -1, False)]


@pytest.mark.parametrize("so_far", [[0, 1], []])
def test_fuzzy_model(colours, so_far):
    table = np.array([[0, 0.2, 0.5], [0.4, 0.7, 1]])[-max(len(so_far), 1) :]
    system = System(
        0 if so_far else 1, [Subsystem(1, np.array(so_far), np.array([0, 0.6, 1]), table)]
    )
    measure = WeightedCdtw([POSITION, SPEED], np.ones(2), np.full(2, 0.5))
    front = [Candidate(2, 0.3, 0.3, 0.3, None), Candidate(6, 0.1, 0.2, 0.2, system)]
    model = Model(measure, Sampling(), Space.PLANE, Target.EQUAL_WEIGHTS, front, 1)
    stage, pareto = StagePlot(), FrontPlot()
    stage.show_stage(stages(model)[0])
    pareto.show_model(model)
    assert "#0072B2" in colours(shown(stage)) and palette.ROLES[0] in colours(shown(pareto))
    assert "speed is alike" in move(stage, at(stage.surface.getViewBox(), 0.95, 0.95))
    assert move(pareto, at(pareto.chart.getViewBox(), 5.5, 0.2)).startswith("6 rules")
