"""The last steps of sesicluster and hypersesi."""

from __future__ import annotations

from math import prod

from ...core.language import tr
from ...core.limits import MAX_ROWS_WRITTEN, refuse_over
from ...core.sesi.clustered import ClusteredSignatures, cluster_signatures
from ...core.sesi.comparison import SignatureComparison
from ...core.sesi.hyper import HyperSignatures
from ...core.sesi.mosaic import SINGLE, Mosaic
from ...core.sesi.rule import Metric
from ...core.sesi.signatures import Signatures
from ..parameters.clusters import CLUSTERING
from ..parameters.signatures import SignatureOutputs
from ..parameters.values import CLUSTERS, SEED
from ..reports.signatures import signature_report
from ..results.on_load import style_on_load
from ..results.pairs import PairedLayer
from ..results.signatures import Method, distance_tables, signature_tables
from ..run import Run
from ..writing.geotiff import write_bands

MAX_RASTER_CELLS = 100_000_000


def cluster_and_write(
    run: Run,
    outputs: SignatureOutputs,
    paired: PairedLayer,
    method: Method,
    items: Signatures | HyperSignatures,
    comparison: SignatureComparison,
) -> None:
    count, pairs = len(items), len(items) * (len(items) - 1) // 2
    if outputs.DISTANCES.is_set(run):
        remedy = tr("Leave DISTANCES out, or make fewer signatures.")
        refuse_over(MAX_ROWS_WRITTEN, pairs, tr("rows of distances"), remedy)
    if outputs.RASTER.is_set(run):
        mosaic = Mosaic.of(items.pair_ids) if isinstance(items, HyperSignatures) else SINGLE
        band = prod(mosaic.shape(comparison.cells, comparison.cells.length))
        remedy = tr("Leave RASTER out, or lower LENGTH.")
        refuse_over(MAX_RASTER_CELLS, band, tr("cells in each raster band"), remedy)

    wanted, seed, progress = CLUSTERS.read(run), SEED.read(run), run.stage(0, 55).progress
    clustered = cluster_signatures(items, comparison, wanted, seed, progress)
    outputs.SIGNATURES.write(run, count)
    CLUSTERING.write(run, clustered.clustering)
    if clustered.clustering.count == 1 and count > 3 and method.metric is Metric.PAPER:
        run.log("Eq. 6 found no groups. METRIC=profile or a lower LENGTH often does.")
    _log_profiles(run, clustered)

    tables = signature_tables(paired, method, clustered)
    outputs.OUTPUT.write_parts(run.stage(55, 85), tables, count)
    if outputs.DISTANCES.is_set(run):
        outputs.DISTANCES.write_parts(run.stage(85, 95), distance_tables(comparison), pairs)
    if outputs.RASTER.is_set(run):
        _write_raster(run.stage(95, 97), outputs, clustered)
    if outputs.REPORT.is_set(run):
        outputs.REPORT.write(run, signature_report(run, paired, method, clustered))


def _write_raster(run: Run, outputs: SignatureOutputs, clustered: ClusteredSignatures) -> None:
    comparison, mosaic, profiles = clustered.comparison, clustered.mosaic, clustered.profiles
    where = comparison.cells, comparison.cells.length, comparison.pair, comparison.cell
    bands = (mosaic.raster(*where, profile.mean) for profile in profiles)
    names = [tr("Cluster {number}", number=profile.cluster) for profile in profiles]
    with outputs.RASTER.writing(run) as path:
        write_bands(path, names, bands, run.progress)
    style_on_load(run.context, run.results[outputs.RASTER.name])


def _log_profiles(run: Run, clustered: ClusteredSignatures) -> None:
    for profile in clustered.profiles:
        run.log(
            "Cluster {number}, {name}: {size:,} members, most typical {typical}. {description}",
            number=profile.cluster,
            name=profile.name,
            size=profile.size,
            typical=clustered.name(profile.typical),
            description=profile.description,
        )
