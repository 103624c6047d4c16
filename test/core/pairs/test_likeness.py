import numpy as np

from movesig.core.pairs.likeness import encounter_distances

MEASURES = {
    "speed_k": np.array([5, 2, 5, 5, 5.0]),
    "speed_l": np.array([2, 5, 2, 2, 2.0]),
    "course_angle": np.array([90, 90, 100, np.nan, 90]),
    "min_dist": np.full(5, 30.0),
}


def test_roles_do_not_matter_and_another_kind_is_furthest():
    kinds = np.array(["crossing"] * 4 + ["passing"], object)
    assert encounter_distances(MEASURES, kinds, 0).tolist() == [0, 0, 0.075, 0.1, 0.5]
