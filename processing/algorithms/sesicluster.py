from __future__ import annotations

from ...core.language import tr
from ...core.sesi.rule import Roles
from ...core.sesi.signatures import sign
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.pairs import NEAR_PAIRS
from ..parameters.signatures import SignatureInput, SignatureOutputs
from ..parameters.values import Choice
from ..run import Run
from .signature_steps import cluster_and_write, pairs_and_method


class SesiCluster(MovementAlgorithm):
    ID = "sesicluster"
    TITLE = tr("Cluster encounters by signature (SESI)")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Sorts encounters into kinds, such as meeting, following and overtaking.")
    HELP = tr(
        "Finds every encounter between two objects, and sorts those in which the two move alike "
        "relative to each other into named clusters. Cluster 0 holds the outliers. Open the "
        "result in the Movement Signatures panel to explore it, cut it finer or rename its "
        "clusters.\n\n"
        "Set the range to the distance at which objects react to each other. Distances are "
        "ground metres, or the layer's unit if it has no CRS. No encounter spans a gap.\n\n"
        "Each encounter is labelled with the Qualitative Trajectory Calculus (QTC) and summed up "
        "in a sequence signature (SESI). These are clustered by average linkage, as in Movement "
        "Pattern Analysis Based on Sequence Signatures."
    )
    NEEDS = ("scipy", "shapely")

    SIGNATURES = SignatureInput(of_group=False)
    ROLES = Choice(
        "ROLES",
        tr("Who does what"),
        Roles.INTERCHANGEABLE,
        labels={
            Roles.INTERCHANGEABLE: tr("Does not matter (interchangeable)"),
            Roles.ORDERED: tr("Tells encounters apart (ordered)"),
        },
        advanced=True,
        help=tr(
            "The roles of k and l. interchangeable finds A overtaking B alike to B overtaking A, "
            "so that names do not matter. ordered tells them apart, and always applies with a "
            "focus."
        ),
    )
    OUTPUTS = SignatureOutputs(
        tr("Kinds of encounter"),
        help=tr("Both paths of each encounter, with the number and name of its cluster."),
    )
    PARAMETERS = (NEAR_PAIRS, SIGNATURES, ROLES, OUTPUTS)

    def compute(self, run: Run) -> None:
        roles = Roles.ORDERED if NEAR_PAIRS.FOCUS.read(run) else self.ROLES.read(run)
        reading = run.stage(0, 25)
        paired, pairing, method, kinds = pairs_and_method(
            reading, NEAR_PAIRS, self.SIGNATURES, roles
        )
        signatures = sign(pairing, method.rule, run.stage(25, 50).progress)
        self.SIGNATURES.write(run, signatures)
        cluster_and_write(run.stage(50, 100), self.OUTPUTS, paired, method, signatures, kinds)
