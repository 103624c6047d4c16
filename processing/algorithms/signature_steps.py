"""The first and last steps of sesicluster and hypersesi."""

from __future__ import annotations

from functools import partial
from math import prod

import numpy as np

from ...core.language import tr
from ...core.limits import MAX_ROWS_WRITTEN, refuse_over
from ...core.qtc.pairing import Pairing, pair_up
from ...core.sesi.clustered import ClusteredSignatures, cluster_signatures, sort_into
from ...core.sesi.comparison import compare
from ...core.sesi.hyper import HyperSignatures
from ...core.sesi.kinds import Kinds
from ...core.sesi.mosaic import SINGLE, Mosaic
from ...core.sesi.rule import Metric, Roles
from ...core.sesi.signatures import Signatures
from ...core.threads import cancellable
from ..parameters.clusters import CLUSTERING
from ..parameters.pairs import PairInput
from ..parameters.signatures import SignatureInput, SignatureOutputs
from ..parameters.values import CLUSTERS, SEED
from ..reports.signatures import signature_report
from ..results.on_load import style_on_load
from ..results.pairs import PairedLayer
from ..results.signatures import Method, distance_tables, signature_tables
from ..run import Run
from ..writing.geotiff import write_bands
from .pairing import read_pairs

MAX_RASTER_CELLS = 100_000_000


def pairs_and_method(
    run: Run, pairs: PairInput, signatures: SignatureInput, roles: Roles
) -> tuple[PairedLayer, Pairing, Method, Kinds | None]:
    """As the parameters say, or as KINDS was made."""
    known = signatures.known(run.stage(0, 0))
    if known is None:
        method = signatures.read(run, roles)
        return *read_pairs(run, pairs), method, None
    layer, rule, method = pairs.read(run.stage(0, 85)), known.rule, known.method
    pairing = pair_up(layer.tracks, rule, layer.focus, run.stage(85, 100).progress)
    run.log(
        "Settings come from KINDS, among them MAX_DISTANCE {distance:,g} and WINDOW {window:,g}.",
        distance=rule.max_distance_m,
        window=method.rule.window_s,
    )
    if CLUSTERS.read(run):
        run.warn("CLUSTERS has no effect with KINDS.")
    pairs.MAX_DISTANCE_USED.write(run, rule.max_distance_m or 0)
    pairs.STILL_SPEED_USED.write(run, np.median(pairing.motion.own_still_m_s))
    return PairedLayer(layer, pairing), pairing, method, known.kinds


def cluster_and_write(
    run: Run,
    outputs: SignatureOutputs,
    paired: PairedLayer,
    method: Method,
    items: Signatures | HyperSignatures,
    kinds: Kinds | None,
) -> None:
    count, pairs = len(items), len(items) * (len(items) - 1) // 2
    if outputs.DISTANCES.is_set(run):
        remedy = tr("Leave DISTANCES out, or make fewer signatures.")
        refuse_over(MAX_ROWS_WRITTEN, pairs, tr("rows of distances"), remedy)
    if outputs.RASTER.is_set(run):
        mosaic = Mosaic.of(items.pair_ids) if isinstance(items, HyperSignatures) else SINGLE
        band = prod(mosaic.shape(items.cells, items.cells.length))
        remedy = tr("Leave RASTER out, or lower LENGTH.")
        refuse_over(MAX_RASTER_CELLS, band, tr("cells in each raster band"), remedy)

    if kinds is None:
        clustered = _cluster(run.stage(0, 55), method, items)
    else:
        clustered = sort_into(kinds, items, SEED.read(run), run.stage(0, 55).progress)
    outputs.SIGNATURES.write(run, count)
    CLUSTERING.write(run, clustered.clustering, as_asked=kinds is None)
    _log_profiles(run, clustered)

    tables = signature_tables(paired, method, clustered)
    outputs.OUTPUT.write_parts(run.stage(55, 85), tables, count)
    if outputs.DISTANCES.is_set(run):
        outputs.DISTANCES.write_parts(
            run.stage(85, 95), distance_tables(clustered.comparison), pairs
        )
    if outputs.RASTER.is_set(run) and not clustered.profiles:
        run.warn("RASTER is not written, as there is no cluster.")
    elif outputs.RASTER.is_set(run):
        _write_raster(run.stage(95, 97), outputs, clustered)
    if outputs.REPORT.is_set(run):
        outputs.REPORT.write(run, signature_report(run, paired, method, clustered))


def _cluster(run: Run, method: Method, items: Signatures | HyperSignatures) -> ClusteredSignatures:
    if isinstance(items, HyperSignatures):
        comparison = items.comparison
    else:
        comparing = partial(compare, items.cells, items.values, method.metric, method.roles)
        comparison = cancellable(comparing, run.stage(0, 10).progress)
    wanted, progress = CLUSTERS.read(run), run.stage(10, 100).progress
    clustered = cluster_signatures(items, comparison, wanted, SEED.read(run), progress)
    if clustered.clustering.count == 1 and len(items) > 3 and method.metric is Metric.PAPER:
        run.log("Eq. 6 found no groups. METRIC=profile or a lower LENGTH often does.")
    return clustered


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
