"""Inference against skfuzzy.control and training against pymoo; see requirements.txt here."""

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import ElementwiseProblem
from pymoo.optimize import minimize
from skfuzzy import control, trimf

from movesig.core.fuzzy.genes import MOST_SHIFT, Genes
from movesig.core.fuzzy.operators import guided_genes, random_genes
from movesig.core.fuzzy.search import evolve, objectives, rmse
from movesig.core.fuzzy.splits import draw_splits
from movesig.core.fuzzy.training import FITTED_PAIRS, Search, TargetPairs, train
from movesig.core.similarity.comparison import compare
from movesig.core.similarity.weighting import Guidance
from movesig.test.benchmarks.timing import race, row
from movesig.test.support.journeys import shared_tracks

PEER_PAIRS = 200
OUR_PAIRS = 1_000_000


def controller(subsystem):
    """Each rule's consequent is a thin block, whose area is proportional to its strength."""
    inputs = []
    for name, peaks in (("so_far", subsystem.so_far_peaks), ("own", subsystem.peaks)):
        inputs.append(control.Antecedent(peaks, name))
        for k, feet in enumerate(
            np.lib.stride_tricks.sliding_window_view(np.pad(peaks, 1, "edge"), 3)
        ):
            inputs[-1][str(k)] = trimf(peaks, feet)
    # Blocks must not overlap, so equal consequents are moved a hair apart.
    table = subsystem.consequents
    centres = table + 1e-7 * np.arange(table.size).reshape(table.shape)
    edges = np.add.outer(centres, [-1.0001e-8, -1e-8, 1e-8, 1.0001e-8])
    output, rules = control.Consequent(np.sort(edges.ravel()), "out"), []
    for (i, j), centre in np.ndenumerate(centres):
        output[f"{i} {j}"] = (np.abs(output.universe - centre) < 1.00005e-8) * 1.0
        rules.append(control.Rule(inputs[0][str(i)] & inputs[1][str(j)], output[f"{i} {j}"]))
    return control.ControlSystemSimulation(control.ControlSystem(rules), cache=False)


def inference(system):
    """skfuzzy gets whole arrays, which is its fastest way."""
    sims = np.random.default_rng(0).random((max(system.variables) + 1, OUR_PAIRS))
    controllers = [controller(subsystem) for subsystem in system.subsystems]

    def theirs():
        so_far = sims[system.first, :PEER_PAIRS]
        for subsystem, simulation in zip(system.subsystems, controllers):
            simulation.inputs({"so_far": so_far, "own": sims[subsystem.variable, :PEER_PAIRS]})
            simulation.compute()
            so_far = simulation.output["out"]
        return so_far

    seconds, results = race({"ours": lambda: system.infer(sims), "theirs": theirs})
    worst = np.abs(results["ours"][:PEER_PAIRS] - results["theirs"]).max()
    if not worst < 1e-3:
        raise AssertionError(f"scores differ by {worst}")
    ours, peer = seconds["ours"] / OUR_PAIRS, seconds["theirs"] / PEER_PAIRS
    title = f"Inference, {system.rules} rules, per pair"
    row(
        title,
        f"{ours * 1e9:.0f} ns",
        f"{peer * 1e6:,.0f} µs",
        f"{peer / ours:,.0f}×",
        f"{worst:.0e}",
    )


class OneAtATime(ElementwiseProblem):
    """Our objectives for a chromosome that is one row of numbers."""

    def __init__(self, like, sims, targets):
        self.like, self.sims, self.targets = like, sims.astype("f4"), targets.astype("f4")
        sizes = [part[0].size for part in vars(like).values()]
        self.borders = np.cumsum(sizes)[:-1]
        low, high = np.repeat([[0.51, -MOST_SHIFT, 0], [7.49, MOST_SHIFT, 1]], sizes, axis=1)
        super().__init__(n_var=sum(sizes), n_obj=2, xl=low, xu=high)

    def _evaluate(self, x, out):
        pieces = zip(np.split(x.astype("f4"), self.borders), vars(self.like).values())
        sets, *reals = (piece.reshape(1, *like.shape[1:]) for piece, like in pieces)
        genes = Genes(sets.round().astype(int), *reals).repaired()
        out["F"] = objectives(genes, self.sims, self.targets)[:, 0]


def training(comparison, measure):
    """Both start from the same population, and fit the same pairs."""
    budget, random = Search(), np.random.default_rng(0)
    pairs = draw_splits(comparison, Guidance(), None, 0).training
    pairs = TargetPairs.by(measure, pairs).sample(FITTED_PAIRS, random)
    half = budget.population // 2
    genes = guided_genes(half, measure.weights, random) + random_genes(
        half, len(pairs.sims), random
    )
    rows = np.hstack([part.reshape(len(genes), -1) for part in vars(genes).values()])

    def ours():
        front = evolve(genes, pairs.sims, pairs.targets, budget.generations, random)
        return [(system.rules, rmse(system.infer(pairs.sims), pairs.targets)) for system in front]

    def theirs():
        problem = OneAtATime(genes, pairs.sims, pairs.targets)
        search = NSGA2(budget.population, sampling=rows, eliminate_duplicates=False)
        return minimize(problem, search, ("n_gen", budget.generations + 1), seed=0).F

    seconds, fronts = race({"ours": ours, "theirs": theirs}, rounds=1)
    best = [min(error for rules, error in front if rules <= 30) for front in fronts.values()]
    times = (f"{time:.1f} s" for time in seconds.values())
    fit = "RMSE within 30 rules: {:.4f} and {:.4f}".format(*best)
    row("Training, 200 × 500", *times, f"{seconds['theirs'] / seconds['ours']:.1f}×", fit)


if __name__ == "__main__":
    row("Work", "Ours", "Peer", "Ratio", "Difference")
    trips = compare(shared_tracks("gotrack"))
    model = train(trips).model
    inference(model.system)
    training(trips, model.measure)
