from __future__ import annotations

from ...core.errors import InputError
from ...core.language import tr
from ...core.sesi.hyper import group
from ...core.sesi.rule import Metric, Roles
from ...core.sesi.signatures import sign
from ...core.threads import cancellable
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.pairs import PAIRS
from ..parameters.signatures import SignatureInput, SignatureOutputs
from ..run import Run
from .pairing import read_pairs
from .signature_steps import cluster_and_write


class HyperSesi(MovementAlgorithm):
    ID = "hypersesi"
    TITLE = tr("Cluster phases of a group (hyper-SESI)")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Finds the windows or scenes in which a whole group moves alike.")
    HELP = tr(
        "Gives each window of time, or each scene, a hyper-SESI: the sequence signatures of all "
        "pairs in the group. Two are as far apart as their shared pairs are on average, and are "
        "clustered by average linkage, as in Movement Pattern Analysis Based on Sequence "
        "Signatures. Use it for the phases of a match or the figures of a dance.\n\n"
        "It needs a window or a scene field, and a group whose ids stay the same throughout. "
        "For a dancer, name the hip as the reference object and use heights. If all windows fall "
        "into one cluster, as is usual in team sports, choose the distance profile.\n\n"
        "Nothing is interpolated across a gap. Cluster 0 holds the outliers."
    )
    NEEDS = ("scipy", "shapely")

    SIGNATURES = SignatureInput(Metric.PAPER)
    OUTPUTS = SignatureOutputs(
        tr("Hyper-signatures"),
        help=tr("The group's paths in each window or scene, with its cluster."),
    )
    PARAMETERS = (PAIRS, SIGNATURES, OUTPUTS)

    def compute(self, run: Run) -> None:
        method = self.SIGNATURES.read(run, Roles.ORDERED)
        if not (method.rule.window_s or PAIRS.SCENE_FIELD.read(run)):
            raise InputError(
                "Hyper-SESIs compare windows or scenes. Set WINDOW, in seconds, or SCENE_FIELD."
            )
        paired, pairing = read_pairs(run.stage(0, 25), PAIRS)
        signatures = sign(pairing, method.rule, run.stage(25, 50).progress)
        self.SIGNATURES.write(run, signatures)
        hyper = cancellable(
            lambda: group(paired.layer.tracks, signatures, method.metric),
            run.stage(50, 55).progress,
        )
        cluster_and_write(run.stage(55, 100), self.OUTPUTS, paired, method, hyper, hyper.comparison)
