"""NSGA-II on the number of rules and the RMSE."""

from __future__ import annotations

from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.random import Generator

from .. import ragged
from ..progress import Progress, portion, silent
from ..threads import core_count, map_blocks
from .genes import Genes, Population
from .operators import offspring
from .system import System

_BLOCK_VALUES = 110_000


def evolve(
    genes: Genes,
    sims: np.ndarray,
    targets: np.ndarray,
    generations: int,
    rng: Generator,
    progress: Progress = silent,
) -> list[System]:
    """The Pareto front that grows from `genes`, by rising number of rules.

    `sims` is (variables, pairs). The result does not depend on the number of threads.
    """
    sims, targets, size = sims.astype(np.float32), targets.astype(np.float32), len(genes)
    blocks = ragged.batches(np.full(size, len(targets)), _BLOCK_VALUES)
    with ThreadPoolExecutor(core_count()) as threads:

        def evaluate(genes: Genes, generation: int) -> np.ndarray:
            step = portion(progress, generation / (generations + 1), generation / (generations + 1))
            parts = [genes[block] for block in blocks]
            return np.hstack(
                list(map_blocks(lambda part: objectives(part, sims, targets), parts, step, threads))
            )

        costs = evaluate(genes, 0)
        for generation in range(generations + 1):
            survivors = _fittest_first(costs)[:size]
            genes, costs = genes[survivors], costs[:, survivors]
            if generation < generations:
                # The population is sorted, so the lower number wins each tournament.
                children = offspring(genes[rng.integers(0, size, (2, size)).min(axis=0)], rng)
                genes, costs = genes + children, np.hstack([costs, evaluate(children, generation)])
    best = np.flatnonzero(fronts(costs) == 0)
    population = Population.decode(genes[best[np.argsort(costs[0, best])]])
    return [population.system(index) for index in range(len(best))]


def objectives(genes: Genes, sims: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(2, systems): the number of rules, and the RMSE."""
    population = Population.decode(genes)
    return np.array([population.rules, rmse(population.infer(sims), targets)])


def rmse(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Eq. 3 of the paper, over the last axis. A pair that gets no score counts as scored 0."""
    errors = np.fmax(scores, 0) - targets
    return np.sqrt(np.square(errors).sum(axis=-1) / max(len(targets) - 1, 1))


def fronts(costs: np.ndarray) -> np.ndarray:
    """The non-dominated front of each (2, n) point, from 0. A repeat falls to the next front."""
    order = np.lexsort(costs[::-1])
    least: list[float] = []  # of the second cost, in each front so far
    numbers = []
    for cost in costs[1, order].tolist():
        front = bisect_right(least, cost)
        least[front : front + 1] = [cost]
        numbers.append(front)
    return np.array(numbers)[np.argsort(order)]


def _fittest_first(costs: np.ndarray) -> np.ndarray:
    """By front, and within a front by falling crowding distance."""
    front = fronts(costs)
    order = np.lexsort((costs[0], front))
    offsets = ragged.run_offsets(front[order])
    ordered, first, last = costs[:, order], offsets[:-1], offsets[1:] - 1
    spans = np.abs(ordered[:, last] - ordered[:, first]).clip(1e-12)[:, front[order]]
    gaps = np.abs(np.roll(ordered, -1, axis=1) - np.roll(ordered, 1, axis=1))
    crowding = (gaps / spans).sum(axis=0)
    crowding[first] = crowding[last] = np.inf
    return order[np.lexsort((-crowding, front[order]))]
