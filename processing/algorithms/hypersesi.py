from __future__ import annotations

from dataclasses import replace

from ...core.language import tr
from ...core.sesi.automatic_window import automatic_window_s
from ...core.sesi.hyper import group
from ...core.sesi.rule import Roles
from ...core.sesi.signatures import sign
from ...core.threads import cancellable
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.pairs import PAIRS
from ..parameters.signatures import SignatureInput, SignatureOutputs
from ..run import Run
from .signature_steps import cluster_and_write, pairs_and_method


class HyperSesi(MovementAlgorithm):
    ID = "hypersesi"
    TITLE = tr("Cluster phases of a group (hyper-SESI)")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Finds the windows or scenes in which a whole group moves alike.")
    HELP = tr(
        "Cuts time into windows, or takes the scenes, and sorts those in which all pairs move "
        "alike into named clusters: the phases of a match, or the figures of a dance. Cluster 0 "
        "holds the outliers.\n\n"
        "It needs a group whose ids stay the same throughout. For a dancer, name the hip as the "
        "reference object and use heights. Nothing is interpolated across a gap.\n\n"
        "Each window gets a hyper-SESI: the sequence signatures of all pairs. Two are as far "
        "apart as their shared pairs are on average, and are clustered by average linkage, as in "
        "Movement Pattern Analysis Based on Sequence Signatures."
    )
    NEEDS = ("scipy", "shapely")

    SIGNATURES = SignatureInput(of_group=True)
    OUTPUTS = SignatureOutputs(
        tr("Phases of the group"),
        help=tr("The group's paths in each window or scene, with its cluster and its name."),
    )
    PARAMETERS = (PAIRS, SIGNATURES, OUTPUTS)

    def compute(self, run: Run) -> None:
        paired, pairing, method, kinds = pairs_and_method(
            run.stage(0, 25), PAIRS, self.SIGNATURES, Roles.ORDERED
        )
        if not (method.rule.window_s or kinds) and len(pairing.tracks.scene_ids) == 1:
            window_s = cancellable(lambda: automatic_window_s(pairing), run.stage(25, 25).progress)
            method = replace(method, rule=replace(method.rule, window_s=window_s))
            run.log("Automatic WINDOW: {seconds:,g} s.", seconds=window_s)
        signatures = sign(pairing, method.rule, run.stage(25, 50).progress)
        self.SIGNATURES.write(run, signatures)
        hyper = cancellable(
            lambda: group(paired.layer.tracks, signatures, method.metric),
            run.stage(50, 55).progress,
        )
        cluster_and_write(run.stage(55, 100), self.OUTPUTS, paired, method, hyper, kinds)
