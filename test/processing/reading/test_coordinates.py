import numpy as np
import pytest
import shapely
from pyproj import Proj
from qgis.core import QgsFeature, QgsGeometry, QgsVectorLayer

from movesig.core.errors import InputError
from movesig.core.fixes import build_tracks
from movesig.core.space import Space
from movesig.processing.writing import shapes
from movesig.test.support.layer_files import assert_same_tracks, layer_of, read


def drawn(kind, *wkts, crs="EPSG:4326"):
    layer = QgsVectorLayer(f"{kind}?crs={crs}&field=id:integer&field=t:double", "", "memory")
    for time, wkt in enumerate(wkts):
        feature = QgsFeature(layer.fields())
        feature.setAttributes([1, time])
        feature.setGeometry(QgsGeometry.fromWkt(wkt))
        assert layer.dataProvider().addFeature(feature)
    return layer


def walk(x, y, crs, folder, kind="gpkg"):
    rows = [[7, time, *xy] for time, xy in enumerate(zip(x, y))]
    return read(layer_of(kind, folder, "id,t,x,y", rows, crs))


@pytest.mark.parametrize(
    "crs",
    [
        *[f"EPSG:{code}" for code in (4326, 3857, 32618, 2263)],
        "+proj=laea +lat_0=40 +lon_0=-74 +units=ft +ellps=intl",
    ],
)
def test_every_crs_gives_the_same_ground(crs, tmp_path):
    lon, lat = [-74.0, -74.01, -73.9], [40.7, 40.72, 40.6]
    x, y = Proj(crs)(lon, lat) if crs != "EPSG:4326" else (lon, lat)
    layer = walk(x, y, crs, tmp_path)
    expected = build_tracks([7] * 3, range(3), lon, lat, geographic=True)
    assert_same_tracks(layer.tracks, expected, metres=0.01)
    np.testing.assert_allclose(layer.to_map(layer.tracks.ground), np.c_[x, y], rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize(
    ("crs", "y", "metres"),
    [("EPSG:27572", [2.2e6, 2.201e6], 1000), ("EPSG:4807", [50, 50.01], 1000.2)],
)
def test_a_crs_that_counts_in_grads(crs, y, metres, tmp_path):
    layer = walk([3, 3], y, crs, tmp_path)
    assert np.linalg.norm(np.diff(layer.tracks.ground, axis=0)) == pytest.approx(metres, rel=0.005)
    np.testing.assert_allclose(layer.to_map(layer.tracks.ground)[:, 1], y)


@pytest.mark.parametrize("kind", ["delimited", "gpkg", "shp", "fgb"])
def test_no_crs_is_a_plane(kind, tmp_path):
    layer = walk([0, 30], [50, 100], "", tmp_path, kind)
    assert layer.tracks.space is Space.PLANE
    assert layer.tracks.ground.tolist() == [[0, 50], [30, 100]]
    assert not layer.crs.isValid()


@pytest.mark.parametrize(("crs", "far"), [("EPSG:4326", 95), ("EPSG:32618", 5e9)])
def test_coordinates_outside_the_crs_name_it(crs, far, tmp_path):
    assert walk([10, 20, far], [50, 60, far], crs, tmp_path).tracks.skipped == {"no position": 1}
    with pytest.raises(InputError, match=f"{far:.10g}.*{crs}"):
        walk([10, far, far], [50, far, far], crs, tmp_path)


def test_the_ais_code_for_no_position_is_skipped(tmp_path):
    layer = walk([-74, 181, -73], [40, 91, 41], "EPSG:4326", tmp_path)
    assert layer.tracks.skipped == {"no position": 1}
    np.testing.assert_allclose(layer.to_map(layer.tracks.ground)[:, 0], [-74, -73])


@pytest.mark.parametrize(
    ("crs", "x", "expected"),
    [
        ("EPSG:4326", [178, -179, -177], [178, 181, 183]),
        ("EPSG:4326", [190, 181, 170], [190, 181, 170]),
        ("EPSG:3857", [-2e7, 2e7, 1.9e7], [-2e7, 2e7 - 40075016.686, 1.9e7 - 40075016.686]),
    ],
)
def test_lines_do_not_jump_at_the_antimeridian(crs, x, expected, tmp_path):
    layer = walk(x, [0, 1, 0], crs, tmp_path)
    twice = np.tile(layer.tracks.ground, (2, 1))
    for line in shapes.lines(layer, twice, np.array([0, 3, 6])):
        np.testing.assert_allclose(shapely.get_coordinates(line)[:, 0], expected)


def test_simplified_lines_keep_their_shape_at_any_size(tmp_path):
    layer = walk([0, 1], [0, 1], "", tmp_path)
    turn = np.linspace(0, 5, 50_000)
    arc = np.c_[np.cos(turn), np.sin(turn)]
    ground = np.concatenate([arc * 1e-3, arc * 1e4, [[1, 1]], [[2, 2]] * 5])
    offsets = np.cumsum([0, 50_000, 50_000, 1, 5])
    exact, simple = (
        draw(layer, ground, offsets) for draw in (shapes.lines, shapes.simplified_lines)
    )
    assert shapely.get_num_points(simple).max() < 50
    assert all(shapely.hausdorff_distance(exact, simple) <= [1e-5, 100, 0, 0])
    bundled = shapes.bundles(simple, np.array([0, 3, 3, 4]))
    assert shapely.get_num_geometries(bundled).tolist() == [3, 0, 1]
    assert not len(shapes.simplified_lines(layer, ground[:0], np.array([0])))


@pytest.mark.parametrize(
    ("kind", "wkt"),
    [("PointZ", "PointZ ({} 2 30)"), ("MultiPointZM", "MultiPointZM (({} 2 30 4))")],
)
def test_z_and_single_part_multipoints(kind, wkt):
    layer = read(drawn(kind, wkt.format(0), "", wkt.format(1)), use_z=True)
    assert layer.tracks.heights.tolist() == [30, 30]
    np.testing.assert_allclose(layer.to_map(layer.tracks.ground), [[0, 2], [1, 2]])


@pytest.mark.parametrize(("crs", "metres"), [("EPSG:2263", 100), ("EPSG:8767", 30.48006)])
def test_z_is_metres_unless_the_crs_has_a_vertical_unit(crs, metres):
    layer = drawn("PointZ", "PointZ (1e6 2e5 100)", "PointZ (1e6 3e5 100)", crs=crs)
    assert read(layer, use_z=True).tracks.heights == pytest.approx([metres] * 2)


def test_measures_are_not_heights():
    with pytest.raises(InputError, match=r"no Z.*Z_FIELD"):
        read(drawn("PointM", "PointM (0 0 1)", "PointM (1 1 1)"), use_z=True)


def test_a_feature_with_several_points_is_refused():
    with pytest.raises(InputError, match="Multipart to singleparts"):
        read(drawn("MultiPoint", "MultiPoint ((0 0), (1 1))", "MultiPoint ((2 2))"))
