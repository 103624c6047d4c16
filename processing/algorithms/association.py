from __future__ import annotations

from ...core.association.network import SIGNIFICANT, Network, associate
from ...core.clock import SECOND_US
from ...core.language import tr
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.association import ASSOCIATION
from ..parameters.base import Total
from ..parameters.outputs import LINES, POINTS, LayerOutput, ReportOutput
from ..parameters.pairs import ENCOUNTERS
from ..reports.association import association_report
from ..results.association import link_tables, node_table
from ..results.pairs import PairedLayer
from ..run import Run


class Association(MovementAlgorithm):
    ID = "association"
    TITLE = tr("Measure association")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Finds who keeps whose company more than by chance, and who leads.")
    HELP = tr(
        "Gives a line for each pair that is ever within range, with the indices of Long et al. "
        "(2014), as the R package wildlifeDI computes them. They use simultaneous fixes, and "
        "nothing is interpolated. prox is the share of those that are closer than the range, and "
        "ca the same over all fixes of both. cr and di say how alike they move, from -1 to 1.\n\n"
        "Animals that share a waterhole meet without seeking each other. So one track is shifted "
        "in time and wrapped round (Gahm et al. 2024), keeping any daily rhythm. prox_chance is "
        "the mean prox of the shifts, and p_value the share that reach the observed one. Up to "
        "one in twenty of all unrelated pairs falls under 0.05, and those that never meet are "
        "not listed.\n\n"
        "leader is the object that turns first, and lag the delay in seconds at which the two "
        "headings agree best (Nagy et al. 2010). Both are NULL unless that peak is clear. A lag "
        "of 0 has no leader: the two turn within half an interval of each other.\n\n"
        "Distances are ground metres, or the layer's unit if it has no CRS."
    )
    NEEDS = ("shapely", "scipy")

    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Who keeps whose company"),
        LINES,
        help=tr("A line for each pair that is ever within range, between the objects' centres."),
    )
    NODES = LayerOutput(
        "NODES",
        tr("Objects in the network"),
        POINTS,
        help=tr("A point at each object's centre, with its partners and its summed prox."),
    )
    REPORT = ReportOutput(
        help=tr("A map, the matrix of association, and the strongest pairs' distance over time."),
    )
    PAIR_COUNT = Total("PAIR_COUNT", tr("Pairs that come within range"))
    SIGNIFICANT_COUNT = Total("SIGNIFICANT_COUNT", tr("Pairs with a p-value under 0.05"))
    PARAMETERS = (ASSOCIATION, OUTPUT, NODES, REPORT, PAIR_COUNT, SIGNIFICANT_COUNT)

    def compute(self, run: Run) -> None:
        rule, layer = ASSOCIATION.rule(run), ENCOUNTERS.read(run.stage(0, 20))
        network = associate(layer.tracks, rule, layer.focus, run.stage(20, 92).progress)
        _log_settings(run, network)
        _log_pairs(run, network)
        ENCOUNTERS.MAX_DISTANCE_USED.write(run, network.company.rule.max_distance_m or 0)
        self.PAIR_COUNT.write(run, len(network))
        self.SIGNIFICANT_COUNT.write(run, network.significant.sum())
        paired = PairedLayer(layer, network.company.pairs)
        self.OUTPUT.write_parts(run.stage(92, 97), link_tables(paired, network), len(network))
        if self.NODES.is_set(run):
            self.NODES.write(run.stage(97, 100), node_table(paired, network))
        if self.REPORT.is_set(run):
            self.REPORT.write(run, association_report(run, paired, network))


def _log_settings(run: Run, network: Network) -> None:
    asked, company = ASSOCIATION.rule(run), network.company
    if not company.rule.max_distance_m:
        run.warn("At any distance all fixes are together. Set MAX_DISTANCE for prox and its test.")
    elif asked.max_distance_m is None:
        run.log("Automatic MAX_DISTANCE: {used:,g}.", used=company.rule.max_distance_m)
    if asked.time_tolerance_s is None:
        run.log(
            "Automatic TIME_TOLERANCE: each pair's own, at most {high:,g} s.",
            high=company.tolerance_us.max() / SECOND_US,
        )


def _log_pairs(run: Run, network: Network) -> None:
    if not len(network):
        run.log("No two objects have fixes within both TIME_TOLERANCE and MAX_DISTANCE.")
        return
    possible = network.possible_pairs
    run.log(
        "Pairs that come within range: {count:,} of the {possible:,} tracked at one time.",
        count=len(network),
        possible=possible,
    )
    if network.company.rule.shifts:
        run.log(
            "With p_value under 0.05: {count:,}. Chance alone would give up to {expected:,.1f}.",
            count=network.significant.sum(),
            expected=SIGNIFICANT * possible,
        )
