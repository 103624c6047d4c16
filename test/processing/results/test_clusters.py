"""Reading a tree back from the features that are left."""

import numpy as np
import pytest

from movesig.core.clustering.clusters import Clustering
from movesig.core.clustering.cuts import cut
from movesig.core.errors import InputError
from movesig.processing.results.clusters import cluster_columns, read_tree
from movesig.processing.results.header import Header

HEADER = Header("signatures", {}, {"cut": 0.8})


def stored(joins, followers=()):
    leaf = np.array([*range(len(joins) + 1), *followers])
    sampled = np.arange(len(leaf)) <= len(joins)
    clustering = Clustering(cut(joins, 0.8)[leaf], leaf, sampled, joins, 0.8, np.empty(0))
    return {each.field.name(): each.values.astype(float) for each in cluster_columns(clustering)}


@pytest.mark.parametrize("seed", range(20))
def test_a_join_is_either_right_or_unknown(seed):
    rng = np.random.default_rng(seed)
    joins = rng.random(40)
    values = stored(joins, rng.integers(0, 41, 10))
    kept = rng.permutation(51)[: rng.integers(1, 51)]
    tree = read_tree(HEADER, {name: column[kept] for name, column in values.items()})

    assert np.array_equal(tree.numbers[tree.leaf], values["leaf"][kept])
    for left, right, join in zip(tree.numbers, tree.numbers[1:], tree.joins):
        told = all(j in kept or j + 1 in kept for j in range(left, right))
        assert join == joins[left:right].max() if told else np.isnan(join)


def test_an_unknown_join_does_not_split_a_cluster_above_the_stored_cut():
    values = stored(np.array([0.1, 0.2, 0.3, 0.2, 0.1, 0.9, 0.1, 0.1]))
    kept = [0, 1, 4, 5, 6, 7, 8]
    tree = read_tree(HEADER, {name: column[kept] for name, column in values.items()})
    assert tree.labels_at(0.85).tolist() == [1, 1, 1, 1, 2, 2, 2]
    assert tree.labels_at(0.5).tolist() == [2, 2, 3, 3, 1, 1, 1]


def test_stepping_the_count_gets_past_one_that_no_cut_leaves():
    tree = read_tree(HEADER, stored(np.array([0.1, 0.5, 0.1, 0.9, 0.1, 0.5, 0.1])))
    counts = [tree.labels_at(tree.height_for(3, at_least)).max() for at_least in (True, False)]
    assert counts == [4, 2]


@pytest.mark.parametrize(
    ("name", "value"), [("leaf", np.nan), ("join_left", np.inf), ("cluster", -1)]
)
def test_damage_names_its_field(name, value):
    values = stored(np.array([0.1, 0.5]))
    values[name][1] = value
    with pytest.raises(InputError, match=name):
        read_tree(HEADER, values)
