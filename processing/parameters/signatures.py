"""The parameters and outputs that sesicluster and hypersesi share."""

from __future__ import annotations

from ...core.language import tr
from ...core.sesi.cells import Cells
from ...core.sesi.rule import Metric, Roles, SignatureRule
from ...core.sesi.signatures import Signatures
from ..results.signatures import Method
from ..run import Run
from .base import Group, Total
from .clusters import CLUSTERING
from .outputs import MULTI_LINES, NO_GEOMETRY, FileOutput, LayerOutput, RasterOutput
from .pairs import PAIRS
from .values import Choice, Count, Seconds


class SignatureInput(Group):
    LENGTH = Count(
        "LENGTH",
        tr("Episodes in a pattern"),
        SignatureRule.length,
        minimum=1,
        maximum=6,
        help=tr("Up to 6 with QTC_B and 3 with QTC_C. An overtake is a pattern of 3."),
    )
    MEASURE = Choice(
        "MEASURE",
        tr("Measure of a pattern"),
        SignatureRule.measure,
        help=tr(
            "frequency counts how often a pattern occurs; duration adds up its seconds. Duration "
            "suits lasting states, and is less moved by jitter."
        ),
    )
    WINDOW = Seconds(
        "WINDOW",
        tr("Window (0 = none)"),
        SignatureRule.window_s,
        help=tr(
            "Cuts time into windows of so many seconds from each scene's first time, each with "
            "its own signatures. A last window under half this length is dropped."
        ),
    )
    DROPPED_WINDOWS = Total("DROPPED_WINDOWS", tr("Short last windows dropped"))

    def __init__(self, metric: Metric) -> None:
        self._metric = Choice(
            "METRIC",
            tr("Distance between signatures"),
            metric,
            advanced=True,
            help=tr(
                "profile compares the shares of all patterns up to the chosen length, and suits "
                "encounters of unequal length. paper is Eq. 6 of the sequence-signature paper, "
                "and suits equal windows."
            ),
        )
        self.MEMBERS = (self.LENGTH, self.MEASURE, self._metric, self.WINDOW, self.DROPPED_WINDOWS)

    def read(self, run: Run, roles: Roles) -> Method:
        rule = SignatureRule(self.LENGTH.read(run), self.MEASURE.read(run), self.WINDOW.read(run))
        Cells(PAIRS.CALCULUS.read(run), rule.length)  # refuses a length too long for the calculus
        return Method(rule, self._metric.read(run), roles)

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
    REPORT = FileOutput(
        "REPORT",
        tr("Report"),
        tr("HTML files (*.html)"),
        help=tr("One offline page with the dendrogram, the distances and each cluster's profile."),
    )
    SIGNATURES = Total("SIGNATURES", tr("Signatures"))

    def __init__(self, label: str, help: str) -> None:
        self.OUTPUT = LayerOutput("OUTPUT", label, MULTI_LINES, long_text=True, help=help)
        outputs = self.OUTPUT, self.DISTANCES, self.RASTER, self.REPORT, self.SIGNATURES
        self.MEMBERS = (CLUSTERING, *outputs)
