"""The first step of the algorithms that label pairs."""

from __future__ import annotations

from ...core.qtc.pairing import Pairing, pair_up
from ..parameters.pairs import PairInput
from ..results.pairs import PairedLayer
from ..run import Run


def read_pairs(run: Run, parameters: PairInput) -> tuple[PairedLayer, Pairing]:
    rule, layer = parameters.rule(run), parameters.read(run.stage(0, 85))
    pairing = pair_up(layer.tracks, rule, layer.focus, run.stage(85, 100).progress)
    parameters.write(run, pairing)
    return PairedLayer(layer, pairing), pairing
