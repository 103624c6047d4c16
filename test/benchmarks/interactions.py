"""How well patterns and signatures answer real questions, on the shared data."""

import numpy as np

from movesig.core.clustering.clusters import cluster
from movesig.core.fixes import build_tracks
from movesig.core.qtc.pairing import pair_up
from movesig.core.qtc.relations import Calculus
from movesig.core.qtc.rule import PairRule
from movesig.core.sesi.comparison import compare
from movesig.core.sesi.rule import Measure, Metric, SignatureRule
from movesig.core.sesi.signatures import sign
from movesig.test.benchmarks.timing import row
from movesig.test.support.data import DATASETS
from movesig.test.support.events import highway_overtakes, moored_overtakes

VOTERS = 5
SETTINGS = [
    (Calculus.B, Measure.FREQUENCY, 3, None, 0),
    (Calculus.B, Measure.DURATION, 1, 0.4, 0),
    (Calculus.C, Measure.FREQUENCY, 3, None, 0),
    (Calculus.C, Measure.DURATION, 1, None, 0),
    (Calculus.C, Measure.DURATION, 1, 0.2, 0),
    (Calculus.C, Measure.DURATION, 3, 0.4, 0),
    (Calculus.C, Measure.DURATION, 1, 0.4, 0),
    (Calculus.C, Measure.DURATION, 1, 0.4, 3),
]


def f1(predicted, truth):
    return 2 * (predicted & truth).sum() / (predicted.sum() + truth.sum())


def companions(name, pairs, rule, metric):
    """F1 for "in the same group": by a vote of the nearest others, and by the best cluster."""
    rows = DATASETS[name].rows()
    ids, *numbers = ([row[key] for row in rows] for key in ("id", "time", "x", "y"))
    tracks = build_tracks(ids, *np.array(numbers, float))
    group_of = {row["id"]: row["group_id"] for row in rows}
    groups = np.array([group_of[str(person)] for person in tracks.ids])
    found = sign(pair_up(tracks, pairs), rule)
    together = (groups[found.k] == groups[found.l]) & (groups[found.k] != "")

    comparison = compare(found.cells, found.values, metric)
    distances = comparison.matrix()
    np.fill_diagonal(distances, np.inf)
    # Many signatures are equal, and their order in the file must not decide the vote.
    shuffled = np.random.default_rng(0).permutation(len(found))
    nearest = shuffled[np.argsort(distances[:, shuffled], axis=1, kind="stable")[:, :VOTERS]]
    labels = cluster(len(found), comparison.distances, kinds=comparison.kinds()).labels
    best_cluster = max(f1(labels == number, together) for number in range(1, labels.max() + 1))
    return f1(together[nearest].mean(axis=1) > 0.5, together), best_cluster


def main():
    print("Overtakes on US 101:", highway_overtakes())
    for still in None, 0:
        print(
            f"Moored encounters, and pairs that match, STILL_SPEED={still}:",
            moored_overtakes(STILL_SPEED=still),
        )
    row(
        "CALCULUS",
        "MEASURE",
        "LENGTH",
        "STILL_SPEED",
        "MAX_DISTANCE",
        "zara01 vote, cluster",
        "eth",
    )
    for calculus, measure, length, still, reach in SETTINGS:
        pairs = PairRule(calculus, reach, still_speed_m_s=still)
        scores = [
            "{:.2f}, {:.2f}".format(
                *companions(name, pairs, SignatureRule(length, measure), Metric.PROFILE)
            )
            for name in ("zara01", "eth")
        ]
        row(calculus.value, measure.value, length, still or "automatic", reach, *scores)


if __name__ == "__main__":
    main()
