"""The parameters and outputs that sesicluster and hypersesi share."""

from __future__ import annotations

from ...core.language import tr
from ...core.sesi.rule import Measure, Metric, Roles, SignatureRule
from ...core.sesi.signatures import Signatures
from ..results.signatures import HYPER_SIGNATURES, SIGNATURES, Method
from ..results.stored_kinds import StoredKinds, read_kinds
from ..run import Run
from .base import Group, Total
from .clusters import CLUSTERING
from .context import InputTable
from .outputs import MULTI_LINES, NO_GEOMETRY, LayerOutput, RasterOutput, ReportOutput
from .pairs import PAIRS
from .values import Choice, Count, Seconds


class SignatureInput(Group):
    LENGTH = Count(
        "LENGTH",
        tr("Longest pattern (episodes)"),
        SignatureRule.length,
        minimum=1,
        maximum=6,
        advanced=True,
        help=tr(
            "The length of the sequence signature (SESI): up to 6 with QTC_B and 3 with QTC_C. "
            "An overtake is a pattern of 3."
        ),
    )
    MEASURE = Choice(
        "MEASURE",
        tr("What to compare"),
        SignatureRule.measure,
        labels={
            Measure.FREQUENCY: tr("How often each pattern occurs (frequency)"),
            Measure.DURATION: tr("How long each pattern lasts (duration)"),
            Measure.COMBINED: tr("Courses, times and patterns (combined)"),
        },
        advanced=True,
        help=tr(
            "frequency and duration are the measures of the sequence-signature paper. combined "
            "adds to the frequencies which way the two go and how long each relation lasts, "
            "which gives the kinds that a person would name. With the paper's distance it is "
            "the same as frequency."
        ),
    )
    METRIC = Choice(
        "METRIC",
        tr("How to compare"),
        Metric.PROFILE,
        labels={
            Metric.PROFILE: tr("By shares, whatever the duration (profile)"),
            Metric.PAPER: tr("By amounts of the longest patterns (paper)"),
        },
        advanced=True,
        help=tr(
            "The distance between signatures. profile is the squared Hellinger distance between "
            "their shares, and suits encounters of unequal length. paper is Eq. 6 of the "
            "sequence-signature paper, and suits equal windows."
        ),
    )
    KINDS = InputTable(
        "KINDS",
        tr("Sort into the clusters of an earlier result"),
        help=tr(
            "An earlier output of this algorithm, with your own names if you gave any. Each "
            "feature takes the number and name of the nearest of its clusters, or is an outlier "
            "if it fits none. The range, the window and all other settings that shape a "
            "signature then come from that layer."
        ),
    )
    DROPPED_WINDOWS = Total("DROPPED_WINDOWS", tr("Short last windows dropped"))

    def __init__(self, of_group: bool) -> None:
        label = tr("Cut encounters into windows of (0 = keep whole)")
        help = tr(
            "Cuts time into windows of so many seconds from each scene's first time, each with "
            "its own signatures. A last window under half this length is dropped."
        )
        if of_group:
            label = tr("Length of a phase (0 = automatic)")
            help += tr(
                " Automatic is the whole scene if there are scenes, and else about the time in "
                "which the objects change places."
            )
        self.WINDOW = Seconds(
            "WINDOW", label, SignatureRule.window_s, advanced=not of_group, help=help
        )
        shaping = self.LENGTH, self.MEASURE, self.METRIC, self.WINDOW
        self.MEMBERS = (*shaping, self.KINDS, self.DROPPED_WINDOWS)
        self._kind = HYPER_SIGNATURES if of_group else SIGNATURES

    def known(self, run: Run) -> StoredKinds | None:
        source = self.KINDS.read(run)
        return None if source is None else read_kinds(source, self._kind, run.progress)

    def read(self, run: Run, roles: Roles) -> Method:
        metric, measure = self.METRIC.read(run), self.MEASURE.read(run)
        if metric is Metric.PAPER and measure is Measure.COMBINED:
            measure = Measure.FREQUENCY  # Eq. 6 reads nothing else
        rule = SignatureRule(self.LENGTH.read(run), measure, self.WINDOW.read(run))
        rule.cells(PAIRS.CALCULUS.read(run))  # refuses a length too long for the calculus
        return Method(rule, metric, roles)

    def write(self, run: Run, signatures: Signatures) -> None:
        dropped = signatures.windows.dropped if signatures.windows else 0
        if dropped:
            run.log("Last windows dropped for being under half of WINDOW: {count}.", count=dropped)
        self.DROPPED_WINDOWS.write(run, dropped)


class SignatureOutputs(Group):
    DISTANCES = LayerOutput(
        "DISTANCES",
        tr("Distances"),
        NO_GEOMETRY,
        by_default=False,
        help=tr("A row for every two features: sig_a, sig_b and their distance, from 0 to 1."),
    )
    RASTER = RasterOutput(
        "RASTER",
        tr("Mean signatures"),
        by_default=False,
        help=tr("A GeoTIFF with each cluster's mean as a band. Infeasible cells are no-data."),
    )
    REPORT = ReportOutput(
        help=tr("One offline page with each cluster's map and profile, and the tree."),
    )
    SIGNATURES = Total("SIGNATURES", tr("Signatures"))

    def __init__(self, label: str, help: str) -> None:
        self.OUTPUT = LayerOutput("OUTPUT", label, MULTI_LINES, long_text=True, help=help)
        outputs = self.OUTPUT, self.DISTANCES, self.RASTER, self.REPORT, self.SIGNATURES
        self.MEMBERS = (CLUSTERING, *outputs)
