"""Where chromosomes come from: the first population, crossover and mutation."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from .genes import MOST_SHIFT, OWN, Genes
from .system import MOST_SETS

CROSSOVER_RATE = 0.8
MUTATION_RATE = 0.2
BLEND = 0.5


def random_genes(count: int, variables: int, rng: Generator) -> Genes:
    """As in the paper, but with the consequents sorted, so that they rise with both inputs."""
    surfaces = rng.random((count, variables, MOST_SETS, MOST_SETS), np.float32)
    shifts = rng.uniform(-MOST_SHIFT, MOST_SHIFT, (count, variables, 2, MOST_SETS - 2))
    return Genes(
        rng.integers(1, MOST_SETS + 1, (count, variables, 2)),
        shifts.astype(np.float32),
        np.sort(np.sort(surfaces, axis=2), axis=3),
    ).repaired()


def guided_genes(count: int, weights: np.ndarray, rng: Generator) -> Genes:
    """Systems whose rules follow the weighted mean, from coarse to fine.

    Two in three hold every variable; the others lack the lightest ones.
    """
    variables, number = len(weights), np.arange(count)
    even = MOST_SETS - 1
    sets = np.empty((count, variables, 2), np.int64)
    sets[:] = (MOST_SETS - number % even)[:, None, None]
    # The similarity so far carries most of the weight, so the joining variable can be coarser.
    sets[even:, 1:, OWN] = rng.integers(2, 4, (len(sets[even:]), 1))
    sets = np.minimum(sets, sets[:, :1])
    heaviest = np.where(number // even % 3 == 2, rng.integers(1, variables + 1, count), variables)
    place = np.argsort(np.argsort(-weights, kind="stable"))
    kept = place < heaviest[:, None]
    sets[~kept, OWN] = 1

    gathered = np.cumsum(weights * kept, axis=1)
    share = (weights / np.maximum(gathered, weights))[..., None, None]
    line = np.linspace(0, 1, MOST_SETS)
    surfaces = (1 - share) * line[:, None] + share * line
    shifts = np.zeros((count, variables, 2, MOST_SETS - 2), np.float32)
    return Genes(sets, shifts, surfaces.astype(np.float32)).repaired()


def offspring(parents: Genes, rng: Generator) -> Genes:
    """Two children for each two consecutive parents."""
    count = len(parents)
    mates = parents[np.minimum(np.arange(count) ^ 1, count - 1)]
    couple = np.arange(count) // 2
    crossing = (rng.random(count) < CROSSOVER_RATE)[couple]

    length = parents.sets[0].size
    start, stop = np.sort(rng.integers(0, length + 1, (2, count, 1)), axis=0)[:, couple]
    swapped = (start <= np.arange(length)) & (np.arange(length) < stop) & crossing[:, None]
    children = Genes(
        np.where(swapped.reshape(parents.sets.shape), mates.sets, parents.sets),
        _blend(parents.shifts, mates.shifts, crossing, rng),
        _blend(parents.surfaces, mates.surfaces, crossing, rng),
    )
    _mutate(children, np.flatnonzero(rng.random(count) < MUTATION_RATE), rng)
    return children.repaired()


def _blend(own: np.ndarray, mate: np.ndarray, crossing: np.ndarray, rng: Generator) -> np.ndarray:
    """BLX-α: each gene anywhere between the parents', or α of their difference beyond."""
    toward = rng.random(own.shape, np.float32) * (1 + 2 * BLEND) - BLEND
    toward[~crossing] = 0
    return own + toward * (mate - own)


def _mutate(genes: Genes, mutants: np.ndarray, rng: Generator) -> None:
    """Redraw one gene in each part; a consequent, between those of the rules beside it."""

    def anywhere(part: np.ndarray) -> tuple[np.ndarray, ...]:
        return (mutants, *(rng.integers(0, size, len(mutants)) for size in part.shape[1:]))

    genes.sets[anywhere(genes.sets)] = rng.integers(1, MOST_SETS + 1, len(mutants))
    genes.shifts[anywhere(genes.shifts)] = rng.uniform(-MOST_SHIFT, MOST_SHIFT, len(mutants))
    _, variable, row, column = anywhere(genes.surfaces)
    framed = np.zeros((len(mutants), MOST_SETS + 2, MOST_SETS + 2))
    framed[:, -1] = framed[:, :, -1] = 1
    framed[:, 1:-1, 1:-1] = genes.surfaces[mutants, variable]
    each = np.arange(len(mutants))
    low = np.maximum(framed[each, row, column + 1], framed[each, row + 1, column])
    high = np.minimum(framed[each, row + 2, column + 1], framed[each, row + 1, column + 2])
    genes.surfaces[mutants, variable, row, column] = low + rng.random(len(low)) * (high - low)
