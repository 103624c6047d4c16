import numpy as np
import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsVectorLayer

from movesig.core.errors import InputError
from movesig.processing.results import kinds
from movesig.processing.results.header import Header
from movesig.processing.results.on_load import style_result
from movesig.processing.styles.renderers import by_category


def layer_of(kind):
    layer = QgsVectorLayer("Point?field=sim_x:double&field=movesig:string", "", "memory")
    feature = QgsFeature(layer.fields())
    feature.setGeometry(QgsGeometry.fromWkt("Point (1 2)"))
    feature.setAttributes([1.0, Header(kind, {}, {}).column(np.ones(1, bool)).values[0]])
    layer.dataProvider().addFeature(feature)
    return layer


def test_the_released_kinds_are_found(qgis):
    released = "episodes encounters matches signatures hyper-signatures trajectories neighbours"
    assert set(released.split()) <= set(kinds.result_kinds())


def test_a_kind_of_points_without_times_styles_its_layer(qgis, monkeypatch):
    kind = kinds.ResultKind(
        "dots",
        renderer=lambda layer: by_category(layer, "sim_x", [(1.0, "#0072b2", "One")]),
        aliases={"sim_*": "Alike in *"},
        period=None,
    )
    monkeypatch.setitem(kinds.result_kinds(), kind.name, kind)
    layer = layer_of("dots")
    style_result(layer)
    assert layer.attributeAlias(0) == "Alike in x"
    assert layer.editorWidgetSetup(1).type() == "Hidden"
    assert not layer.temporalProperties().isActive()
    (category,) = layer.renderer().categories()
    assert category.symbol().type() == category.symbol().Marker


def test_an_unknown_kind_is_refused(qgis):
    with pytest.raises(InputError, match="damaged"):
        style_result(layer_of("dots"))
