"""From a fresh QGIS to a first dendrogram. These run in order, in a desktop of their own."""

import sys

from movesig.test.ui.analyst import open_dialogs
from movesig.test.ui.stage import Stage, under


def test_starting_qgis_loads_no_plotting_package(desktop):
    assert Stage(desktop).panel is None
    assert {"pyqtgraph", "scipy", "skfuzzy"}.isdisjoint(sys.modules)


def test_four_clicks_give_a_dendrogram(desktop):
    import pyqtgraph

    options, stage = dict(pyqtgraph.CONFIG_OPTIONS), Stage(desktop)
    desktop.click(desktop.iface.pluginToolBar().widgetForAction(stage.toggle))
    desktop.wait_until(lambda: stage.panel and stage.panel.welcome.isVisible())
    stage.settle()
    desktop.click(stage.panel.welcome.samples)
    stage.settle()
    desktop.click(stage.panel.welcome.questions["sesicluster"])
    (dialog,) = desktop.wait_until(open_dialogs)
    dialog.move(0, 0)
    stage.settle()
    desktop.click(dialog.runButton())
    result = desktop.wait_until(lambda: stage.model.result)
    dialog.close()
    stage.settle()

    assert result.header.source["id_field"] == "VesselName"
    assert result.header.settings["pairs"]["max_distance_m"] == 1000
    assert stage.views.clusters.cards.isVisible()
    stage.show("dendrogram")
    assert stage.views.dendrogram.plot.isVisible() and stage.views.signature.plot.isVisible()
    assert options == pyqtgraph.CONFIG_OPTIONS


def test_plots_are_dark_and_clicks_land_at_high_dpi(desktop):
    stage = Stage(desktop)
    stage.open(350)
    plot, tree = stage.views.dendrogram.plot, stage.model.result.tree
    assert plot.devicePixelRatioF() == 2 and stage.panel.width() == 350
    assert plot.viewport().grab().toImage().pixelColor(2, 2).lightness() < 80

    middle = (stage.model.labels[tree.owner] == 1).nonzero()[0].mean()
    desktop.click(plot.viewport(), under(plot.box, plot.band, middle))
    layer = stage.model.layer
    assert {feature["cluster"] for feature in layer.selectedFeatures()} == {1}


def test_the_menus_open_dialogs(desktop):
    stage = Stage(desktop)
    menus = [action.menu() for action in desktop.iface.vectorMenu().actions()]
    (menu,) = [each for each in menus if each and stage.toggle in each.actions()]
    menu.actions()[-1].trigger()
    stage.panel.welcome.asked.emit("findpattern")
    dialogs = {dialog.algorithm().name(): dialog for dialog in open_dialogs()}
    assert dialogs.keys() == {"installpackages", "findpattern"}
    assert dialogs["findpattern"].mainWidget().wrappers["ID_FIELD"].parameterValue() == "VesselName"
