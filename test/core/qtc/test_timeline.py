import numpy as np
import pytest

from movesig.core.qtc.pairing import pair_up
from movesig.core.qtc.relations import Calculus, mirrors
from movesig.core.qtc.rule import PairRule
from movesig.core.qtc.timeline import timeline_of
from movesig.test.support.walks import as_tracks, random_walks, straight


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rule", [PairRule(Calculus.C, 4), PairRule(step_s=0.75, reference="0")])
def test_one_pair_is_labelled_as_among_all(seed, rule):
    pairing = pair_up(as_tracks(random_walks(seed)), rule)
    encounters = pairing.encounters()
    for at in range(len(encounters)):
        one = encounters[at : at + 1]
        k, l, middle = one.k[0], one.l[0], (one.start_us[0] + one.end_us[0]) // 2
        timeline, swapped = (timeline_of(pairing, *ids, middle, middle) for ids in ((k, l), (l, k)))
        assert np.array_equal(timeline.relation, one.episodes.relation)
        assert np.array_equal(timeline.start_us, one.episodes.start_us)
        assert np.array_equal(mirrors(rule.calculus)[swapped.relation], timeline.relation)
        assert np.nanmin(timeline.distance_m) == pytest.approx(
            one.episodes.closest_m.min(), abs=1e-5
        )


def test_a_pair_that_never_meets_has_no_timeline():
    later = [(time + 100, place) for time, place in straight((0, 0), (1, 0))]
    walks = {"a": straight((0, 0), (1, 0)), "b": straight((0, 1), (1, 0)), "later": later}
    walks["remote"] = straight((0, 50), (1, 0))
    pairing = pair_up(as_tracks(walks), PairRule(max_distance_m=2))
    assert [timeline_of(pairing, 0, l, 0, 10**9) is None for l in (1, 2, 3)] == [False, True, True]
    assert timeline_of(pairing, 0, 1, 10**8, 10**9) is None
