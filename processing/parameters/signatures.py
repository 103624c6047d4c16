"""The parameters and outputs that sesicluster and hypersesi share."""

from __future__ import annotations

from math import prod

from ...core.language import tr
from ...core.limits import MAX_ROWS_WRITTEN, refuse_over
from ...core.sesi.cells import Cells
from ...core.sesi.cluster_profiles import ClusterProfile, profile_clusters
from ...core.sesi.rule import Metric, Roles, SignatureRule
from ...core.sesi.signatures import Signatures, sign
from ..reports.signatures import signature_report
from ..results.pairs import PairedLayer
from ..results.signatures import Items, Method, distance_tables, signature_tables
from ..run import Run
from ..styles import style_on_load
from ..writing.geotiff import write_bands
from .base import Group, Total
from .clusters import CLUSTERING
from .outputs import MULTI_LINES, NO_GEOMETRY, FileOutput, LayerOutput, RasterOutput
from .pairs import PAIRS
from .values import Choice, Count, Seconds

MAX_RASTER_CELLS = 100_000_000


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

    def sign(self, run: Run, paired: PairedLayer, method: Method) -> Signatures:
        signatures = sign(paired.pairing, method.rule, run.progress)
        dropped = signatures.windows.dropped if signatures.windows else 0
        if dropped:
            run.log("Last windows dropped for being under half of WINDOW: {count}.", count=dropped)
        self.DROPPED_WINDOWS.write(run, dropped)
        return signatures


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
        help=tr("One offline page with the dendrogram, the distances and each cluster's portrait."),
    )
    SIGNATURES = Total("SIGNATURES", tr("Signatures"))

    def __init__(self, label: str, help: str) -> None:
        self._output = LayerOutput("OUTPUT", label, MULTI_LINES, long_text=True, help=help)
        outputs = self._output, self.DISTANCES, self.RASTER, self.REPORT, self.SIGNATURES
        self.MEMBERS = (CLUSTERING, *outputs)

    def cluster_and_write(self, run: Run, items: Items) -> None:
        comparison = items.comparison
        pairs = len(items) * (len(items) - 1) // 2
        self._refuse_oversized(run, items, pairs)
        self.SIGNATURES.write(run, len(items))
        clustering = CLUSTERING.cluster(
            run.stage(0, 50), len(items), comparison.distances, comparison.kinds()
        )
        if clustering.count == 1 and len(items) > 3 and items.method.metric is Metric.PAPER:
            run.log("Eq. 6 found no groups. METRIC=profile or a lower LENGTH often does.")
        portraits, telling = profile_clusters(comparison, clustering, run.stage(50, 55).progress)
        for portrait in portraits:
            _log_portrait(run, items, portrait)

        tables = signature_tables(items, clustering, telling)
        self._output.write_parts(run.stage(55, 85), tables, len(items))
        if self.DISTANCES.is_set(run):
            self.DISTANCES.write_parts(run.stage(85, 95), distance_tables(comparison), pairs)
        if self.RASTER.is_set(run):
            self._write_raster(run.stage(95, 97), items, portraits)
        if self.REPORT.is_set(run):
            self.REPORT.write(run, signature_report(run, items, clustering, portraits))

    def _refuse_oversized(self, run: Run, items: Items, pairs: int) -> None:
        if self.DISTANCES.is_set(run):
            remedy = tr("Leave DISTANCES out, or make fewer signatures.")
            refuse_over(MAX_ROWS_WRITTEN, pairs, tr("rows of distances"), remedy)
        if self.RASTER.is_set(run):
            cells = items.comparison.cells
            band = prod(items.mosaic.shape(cells, cells.length))
            remedy = tr("Leave RASTER out, or lower LENGTH.")
            refuse_over(MAX_RASTER_CELLS, band, tr("cells in each raster band"), remedy)

    def _write_raster(self, run: Run, items: Items, portraits: list[ClusterProfile]) -> None:
        comparison, mosaic = items.comparison, items.mosaic
        where = comparison.cells, comparison.cells.length, comparison.pair, comparison.cell
        bands = (mosaic.raster(*where, portrait.mean) for portrait in portraits)
        names = [tr("Cluster {number}", number=portrait.cluster) for portrait in portraits]
        with self.RASTER.writing(run) as path:
            write_bands(path, names, bands, run.progress)
        style_on_load(run.context, run.results[self.RASTER.name])


def _log_portrait(run: Run, items: Items, portrait: ClusterProfile) -> None:
    traits = [": ".join(items.pattern(trait.column)) for trait in portrait.traits]
    run.log(
        "Cluster {number}: {size:,} members, most typical {typical}. {traits}",
        number=portrait.cluster,
        size=portrait.size,
        typical=items.name(portrait.typical),
        traits="".join(traits[:1]),
    )
