"""How quickly the panel answers, in the real desktop, with a small and a large result.

Each time runs from the change to the end of the repaint. The map's layers draw on other threads.
"""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from movesig.test.benchmarks.timing import row
from movesig.test.support.desktop import run_in_desktop

SIZES = (200, 20_000)
FIXES = 40
ROUNDS = 7


def write_pairs(path, pairs, together=False):
    """Two wandering objects in each scene, so that nearly all signatures differ.

    `together`, they walk side by side instead.
    """
    rng = np.random.default_rng(pairs)
    heading = rng.uniform(0, 7, (pairs, 2, 1)) + rng.normal(0, 0.5, (pairs, 2, FIXES)).cumsum(
        axis=2
    )
    start = rng.uniform(0, 3000, (2, pairs, 1, 1)) + rng.uniform(0, 20, (2, pairs, 2, 1))
    x, y = start + np.array([np.cos(heading), np.sin(heading)]).cumsum(axis=3)
    if together:
        x[:, 1], y[:, 1] = x[:, 0] + 0.5, y[:, 0]
    columns = np.column_stack([each.ravel() for each in (*np.indices(x.shape), x, y)])
    np.savetxt(path, columns, "%d,%d,%d,%.2f,%.2f", header="scene,id,t,x,y", comments="")


def measure(desktop, folder):
    from movesig.test.ui.stage import Stage

    stage = Stage(desktop)
    stage.open(380)
    return [measure_size(stage, Path(folder), pairs) for pairs in SIZES]


def measure_size(stage, folder, pairs):
    from qgis.core import QgsVectorLayer
    from qgis.PyQt.QtWidgets import QApplication

    from movesig.test.support.data import csv_uri

    stage.clear()
    write_pairs(folder / f"{pairs}.csv", pairs)
    uri = csv_uri(folder / f"{pairs}.csv").partition("://")[2]
    points = stage.project.addMapLayer(QgsVectorLayer(uri, "points", "delimitedtext"))
    stage.project.layerTreeRoot().findLayer(points).setItemVisibilityChecked(False)
    fields = {"ID_FIELD": "id", "TIME_FIELD": "t", "SCENE_FIELD": "scene"}
    layer = stage.run("sesicluster", points, OUTPUT=str(folder / f"{pairs}.gpkg"), **fields)
    model, views, rng = stage.model, stage.views, np.random.default_rng(0)
    if len(model.result.tree.owner) != pairs:
        raise AssertionError("The tree should have a leaf for each pair.")

    def milliseconds(change, rounds=ROUNDS):
        times = []
        for _ in range(rounds):
            stage.desktop.wait_until(lambda: not stage.canvas.isDrawing())
            start = time.perf_counter()
            change()
            while not model.settled or views.signature.job.running or stage.panel.cutting.storing:
                QApplication.processEvents()
                time.sleep(0.001)
            stage.panel.repaint()
            stage.canvas.viewport().repaint()
            times.append(1000 * (time.perf_counter() - start))
            stage.desktop.pause(0.3)
        return statistics.median(times), max(times)

    def select(count):
        return lambda: model.layer.selectByIds(rng.choice(model.result.fids, count, False).tolist())

    def cut():
        model.try_cut(float(np.quantile(model.result.tree.joins, rng.uniform(0.97, 0.999))))

    def zoom():
        views.dendrogram.plot.box.setXRange(0, pairs * rng.uniform(0.05, 0.9))

    def selections(view):
        counts = {"one": 1, "100": 100, "all": len(model.result)}
        return {f"{view}: select {name}": milliseconds(select(n)) for name, n in counts.items()}

    clusters = selections("Clusters")
    stage.show("dendrogram")
    times = {
        **clusters,
        "Tree: select one": milliseconds(select(1)),
        "Tree: select two, with their difference": milliseconds(select(2)),
        "Tree: select 100": milliseconds(select(100)),
        "Tree: select half, at random": milliseconds(select(pairs // 2)),
        "Tree: select all": milliseconds(select(pairs)),
        "Zoom the dendrogram": milliseconds(zoom),
        "Move the cut": milliseconds(cut),
        "Store the cut": milliseconds(stage.panel.cutting.store, 1),
        "Open the layer": milliseconds(lambda: model.show_layer(layer), 3),
    }
    stage.show("timeline")
    times["Timeline: select one"] = milliseconds(select(1))

    layer.rollBack()
    stage.project.removeMapLayer(layer)
    write_pairs(folder / f"{pairs}.csv", pairs, together=True)
    points.reload()
    for view, algorithm, more in (
        ("Table and timeline", "findencounters", {}),
        ("Groups", "findgroups", {}),
        ("Matrix", "association", {"SHIFTS": 9}),
    ):
        output = str(folder / f"{algorithm}{pairs}.gpkg")
        layer = stage.run(algorithm, points, OUTPUT=output, MAX_DISTANCE=5, **fields, **more)
        if not 0.9 * pairs <= len(model.result) <= 1.5 * pairs:
            raise AssertionError(f"{algorithm} gave {len(model.result)} rows.")
        layer.selectByIds([1])
        stage.settle()
        times.update(selections(view))
        stage.project.removeMapLayer(layer)
    return times


def main():
    with tempfile.TemporaryDirectory() as folder:
        results = run_in_desktop("movesig.test.benchmarks.panel:measure", folder, timeout_s=400)
    row("Median (worst) ms", *(f"{size:,} features" for size in SIZES))
    row("---", *["---:"] * len(SIZES))
    for name in results[0]:
        row(name, *("{:,.0f} ({:,.0f})".format(*result[name]) for result in results))


if __name__ == "__main__":
    main()
