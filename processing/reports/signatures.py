"""The report of sesicluster and hypersesi."""

from __future__ import annotations

from math import prod

import numpy as np

from ...core.qtc.relations import SYMBOLS
from ...core.sesi.clustered import ClusteredSignatures
from ...core.sesi.mosaic import Mosaic
from ...core.sesi.rule import Measure
from .. import palette
from ..results.pairs import PairedLayer
from ..results.signatures import Method
from ..run import Run
from .cluster_map import cluster_map
from .page import Figure, plain, render
from .tree_figures import MATRIX_LEAVES, colour_scale, dendrogram_figure, matrix_figure

_MOST_CELLS = 81**2
_MOST_HYPER_CELLS = 150**2
_MOST_HOVERS = 3_000


def signature_report(
    run: Run, paired: PairedLayer, method: Method, items: ClusteredSignatures
) -> str:
    comparison, mosaic, clustering = items.comparison, items.mosaic, items.clustering
    most = _MOST_HYPER_CELLS if items.pair_ids else _MOST_CELLS
    lengths = range(1, comparison.cells.length + 1)
    legible = [n for n in lengths if prod(mosaic.shape(comparison.cells, n)) <= most]
    shown = legible[-1:] if items.pair_ids else legible[-3:]
    rasters, maps = [], []
    for profile in items.profiles:
        run.progress(1)
        rasters.append([(n, _raster_figure(items, mosaic, profile.mean, n)) for n in shown])
        maps.append(cluster_map(items, profile))
    resolved: dict[str, object] = {
        "MAX_DISTANCE": f"{paired.pairs.rule.max_distance_m:g}",
        "ROLES": method.roles.value,
        "METRIC": method.metric.value,
        "MEASURE": method.rule.measure.value,
        "LENGTH": method.rule.length,
        "WINDOW": f"{method.rule.window_s:g}",
        "CALCULUS": comparison.cells.calculus.value,
    }
    return render(
        "signatures.html",
        run,
        resolved,
        layer=paired.layer,
        items=items,
        clustering=clustering,
        outliers=int((clustering.labels == 0).sum()),
        profiles=list(zip(items.profiles, maps, rasters)),
        by_duration=method.rule.measure is Measure.DURATION,
        longest_shown=max(shown, default=0),
        dendrogram=dendrogram_figure(clustering, items.name),
        matrix=matrix_figure(clustering, comparison.distances),
        matrix_leaves=MATRIX_LEAVES,
    )


def _raster_figure(
    items: ClusteredSignatures, mosaic: Mosaic, mean: np.ndarray, length: int
) -> Figure:
    comparison, cells = items.comparison, items.comparison.cells
    raster = mosaic.raster(cells, length, comparison.pair, comparison.cell, mean).astype(float)
    filled = np.flatnonzero((cells.length_of(comparison.cell) == length) & (mean > 0))
    filled = filled[np.argsort(-mean[filled])[:_MOST_HOVERS]]
    rows, columns = mosaic.places(cells, length, comparison.pair[filled], comparison.cell[filled])
    heatmap = {
        "type": "heatmap",
        "z": np.where(np.isnan(raster), None, raster.round(4)),  # type: ignore[call-overload]
        "zmin": 0,
        "zmax": float(np.nanmax(raster)) or 1,
        # The colours climb fastest near 0, so that rare patterns show beside common ones.
        "colorscale": [(place**2, colour) for place, colour in colour_scale()],
        "colorbar": {"thickness": 8, "outlinewidth": 0, "xpad": 4},
        "hoverinfo": "skip",
    }
    hovers = {
        "x": columns,
        "y": rows,
        "mode": "markers",
        "marker": {"opacity": 0},
        "hoverinfo": "text",
        "hoverlabel": {"bgcolor": "white"},
        "hovertext": [
            "<br>".join(map(plain, [*items.pattern(column), f"{mean[column]:.3g}"]))
            for column in filled.tolist()
        ],
    }
    return {"data": [heatmap, hovers], "layout": _raster_layout(items, mosaic, raster.shape)}


def _raster_layout(
    items: ClusteredSignatures, mosaic: Mosaic, shape: tuple[int, ...]
) -> dict[str, object]:
    """Blocks are the pairs of a hyper-signature, or else the first relation's two symbols."""
    hyper = bool(items.pair_ids)
    symbols = [symbol.replace("-", "−") for symbol in SYMBOLS]
    row_names, column_names = (mosaic.row_ids, mosaic.column_ids) if hyper else (symbols, symbols)
    side = shape[0] // len(row_names)
    blocks = mosaic.tiles.tolist() if hyper else list(np.ndindex(3, 3))
    boxes = [
        {
            "type": "rect",
            "x0": column * side - 0.5,
            "x1": (column + 1) * side - 0.5,
            "y0": row * side - 0.5,
            "y1": (row + 1) * side - 0.5,
        }
        for row, column in blocks
    ]
    dark = {"fillcolor": palette.INFEASIBLE, "layer": "below", "line": {"width": 0}}
    grid = {"line": {"color": "white" if hyper else "#6b7485", "width": 1}}

    def axis(names: list, ends: tuple[float, float], **more: object) -> dict[str, object]:
        return {
            "tickvals": (np.arange(len(names)) + 0.5) * side - 0.5,
            "ticktext": [plain(name) for name in names],
            "range": ends,
            "ticks": "outside",
            "tickcolor": "white",
            "showgrid": False,
            "zeroline": False,
            "constrain": "domain",
            "automargin": True,
            **more,
        }

    return {
        "height": 760 if hyper else 270,
        "margin": {"l": 24, "r": 8, "t": 24, "b": 8},
        "hovermode": "closest",
        "shapes": [{**box, **look} for box in boxes for look in (dark, grid)],
        "xaxis": axis(column_names, (-0.5, shape[1] - 0.5), side="top", tickangle=-45 * hyper),
        "yaxis": axis(row_names, (shape[0] - 0.5, -0.5), scaleanchor="x"),
    }
