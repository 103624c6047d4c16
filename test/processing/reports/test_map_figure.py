"""The map that reports share."""

import json

import numpy as np
import pytest

from movesig.core.space import Space, geocentric
from movesig.processing.reports.map_figure import MapLayer, map_figure


def test_paths_stay_apart_and_whole_across_the_antimeridian():
    ground = geocentric(np.array([179.0, -179, 178, 179]), np.array([60.0, 60, 60, 61]))
    figure = map_figure(Space.EARTH, [MapLayer("a", "red", ground, np.array([0, 2, 4]))])
    assert figure["data"][0]["x"].tolist() == [179, 181, None, 178, 179, None]
    assert figure["layout"]["yaxis"]["scaleratio"] == pytest.approx(2)


def test_users_text_stays_text():
    points = MapLayer("<b>", "red", np.zeros((1, 2)), hover=lambda item: ["<i>%{x}", item])
    (trace,) = map_figure(Space.PLANE, [points, MapLayer("", "red", np.zeros((0, 2)))])["data"]
    assert trace["name"] == "&lt;b&gt;"
    assert trace["hovertext"].tolist() == ["&lt;i&gt;&#37;{x}<br>0"]


def test_a_large_map_is_thinned_and_says_so():
    ground = np.random.default_rng(0).random((1_000_000, 2))
    paths = MapLayer("paths", "red", ground, np.arange(0, len(ground) + 1, 100))
    figure = map_figure(Space.PLANE, [paths, MapLayer("points", "blue", ground)])
    assert len(json.dumps(figure, default=lambda array: array.tolist())) < 1_000_000
    assert figure["data"][1]["name"] == "points (3,000 of 1,000,000 drawn)"
