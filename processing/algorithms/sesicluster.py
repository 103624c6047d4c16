from __future__ import annotations

from ...core.language import tr
from ...core.sesi.comparison import compare
from ...core.sesi.rule import Metric, Roles
from ...core.sesi.signatures import sign
from ...core.threads import cancellable
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.pairs import NEAR_PAIRS
from ..parameters.signatures import SignatureInput, SignatureOutputs
from ..parameters.values import Choice
from ..run import Run
from .pairing import read_pairs
from .signature_steps import cluster_and_write


class SesiCluster(MovementAlgorithm):
    ID = "sesicluster"
    TITLE = tr("Cluster encounters by signature (SESI)")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Groups pairs of objects that move alike relative to each other.")
    HELP = tr(
        "Labels every pair of objects with the Qualitative Trajectory Calculus, counts the "
        "patterns of consecutive relations in each encounter, and clusters these sequence "
        "signatures by average linkage, as in Movement Pattern Analysis Based on Sequence "
        "Signatures. Open the result in the Movement Signatures panel to explore it.\n\n"
        "Set the greatest distance to the range at which objects react to each other. To find "
        "who travels together, choose calculus C, patterns of 1 episode, the measure duration "
        "and a still speed of a third of their pace.\n\n"
        "No encounter spans a gap. Cluster 0 holds the outliers. Up to 20,000 signatures the "
        "tree is exact; beyond that it is built on a sample. Distances are ground metres, or "
        "the layer's unit if it has no CRS."
    )
    NEEDS = ("scipy", "shapely")

    SIGNATURES = SignatureInput(Metric.PROFILE)
    ROLES = Choice(
        "ROLES",
        tr("Roles of k and l"),
        Roles.INTERCHANGEABLE,
        advanced=True,
        help=tr(
            "interchangeable finds A overtaking B alike to B overtaking A, so that names do not "
            "matter. ordered tells them apart, and always applies with a focus."
        ),
    )
    OUTPUTS = SignatureOutputs(
        tr("Signatures"),
        help=tr("Both paths of each encounter, with its cluster and most telling pattern."),
    )
    PARAMETERS = (NEAR_PAIRS, SIGNATURES, ROLES, OUTPUTS)

    def compute(self, run: Run) -> None:
        roles = Roles.ORDERED if NEAR_PAIRS.FOCUS.read(run) else self.ROLES.read(run)
        method = self.SIGNATURES.read(run, roles)
        paired, pairing = read_pairs(run.stage(0, 25), NEAR_PAIRS)
        signatures = sign(pairing, method.rule, run.stage(25, 50).progress)
        self.SIGNATURES.write(run, signatures)
        comparison = cancellable(
            lambda: compare(signatures.cells, signatures.values, method.metric, roles),
            run.stage(50, 55).progress,
        )
        cluster_and_write(run.stage(55, 100), self.OUTPUTS, paired, method, signatures, comparison)
