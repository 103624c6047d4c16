"""How well the fuzzy search fits and learnt weights predict; the figures in docs/similarity.md.

Arguments pick parts: `search`, `classes`.
"""

import sys
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from movesig.core.fuzzy import training
from movesig.core.fuzzy.operators import random_genes
from movesig.core.fuzzy.training import Search, train
from movesig.core.similarity.comparison import compare
from movesig.core.similarity.learning import Examples
from movesig.core.similarity.notation import parse_scales
from movesig.core.similarity.scoring import calibrate
from movesig.core.similarity.variables import Context
from movesig.core.tracks import Categories
from movesig.test.benchmarks.timing import row
from movesig.test.support.journeys import shared_tracks

SEEDS = 5
SPLITS = 20


def search():
    """Beside the paper's start, the random half of ours alone, whose tables are sorted."""
    row("Data", "Seed", "Rules", "RMSE", "Paper's start", "Ratio", "Sorted random start", "Ratio")
    for name in ("gotrack", "storms"):
        comparison, results = compare(shared_tracks(name)), []
        for seed in range(SEEDS):
            ours = train(comparison, search=Search(seed=seed)).model.candidate
            with patch.object(training, "random_genes", _papers_genes):
                papers = _unguided(comparison, seed, ours.rules)
            results.append(
                (ours.rules, ours.test_rmse, papers, _unguided(comparison, seed, ours.rules))
            )
            _search_row(name, seed, *results[-1])
        _search_row(name, "mean", *np.mean(results, axis=0))


def _papers_genes(count, variables, random):
    genes = random_genes(count, variables, random)
    return replace(genes, surfaces=random.random(genes.surfaces.shape, np.float32)).repaired()


def _unguided(comparison, seed, most_rules):
    """The best test error within this size, which flatters it: the test pairs choose."""
    front = train(comparison, search=Search(seed=seed, guided_share=0)).model.front
    return min(candidate.test_rmse for candidate in front if candidate.rules <= most_rules)


def _search_row(name, seed, rules, ours, *others):
    cells = (cell for other in others for cell in (f"{other:.4f}", f"{ours / other:.2f}"))
    row(name, seed, f"{rules:.0f}", f"{ours:.4f}", *cells)


def classes():
    tracks = shared_tracks("gotrack", "mode", "rating", "id_android")
    row("Fields", "Folds", "Position", "Equal weights", "Learnt", "With three random fields")
    for fields in ([], ["rating"]):
        for by_phone in (False, True):
            found = np.mean([_split(tracks, fields, by_phone, s) for s in range(SPLITS)], axis=0)
            cells = (f"{accuracy:.3f}" for accuracy in found)
            row(", ".join(fields) or "none", "by phone" if by_phone else "shuffled", *cells)


def _split(tracks, fields, by_phone, seed):
    """One three-fold split, with random fields of 2, 3 and 5 categories drawn anew."""
    random = np.random.default_rng(seed)
    noise = {
        f"noise{count}": Categories(
            np.repeat(random.integers(0, count, len(tracks)), np.diff(tracks.offsets)),
            list("abcde"[:count]),
        )
        for count in (2, 3, 5)
    }
    scales = parse_scales("; ".join(f"{field}: ordinal" for field in fields))
    context = Context(internal_fields=[*fields, *noise], scales=scales)
    noisy = compare(replace(tracks, context={**tracks.context, **noise}), context)
    clean = noisy.only([variable for variable in noisy.variables if variable.name not in noise])
    groups = noisy.trajectories.classes("id_android").codes if by_phone else np.arange(len(noisy))
    folds = [random.permutation(groups.max() + 1)[groups] % 3]
    modes = noisy.trajectories.classes("mode").codes

    def accuracy(comparison, learn):
        return Examples.draw(comparison, modes).accuracy(calibrate(comparison), learn, folds)

    equal = accuracy(clean, False)
    learnt = [accuracy(comparison, True).in_context for comparison in (clean, noisy)]
    return equal.position_only, equal.in_context, *learnt


if __name__ == "__main__":
    for part in (search, classes):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
