"""The first step of the algorithms on pairs."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...core.qtc.pairing import Pairing, pair_up
from ..parameters.pairs import EncounterInput
from ..results.pairs import PairedLayer
from ..run import Run


def read_pairs(
    run: Run, parameters: EncounterInput, **settings: Any
) -> tuple[PairedLayer, Pairing]:
    """`settings` are those of the rule that an algorithm declares itself."""
    rule, layer = replace(parameters.rule(run), **settings), parameters.read(run.stage(0, 85))
    pairing = pair_up(layer.tracks, rule, layer.focus, run.stage(85, 100).progress)
    parameters.write(run, pairing)
    return PairedLayer(layer, pairing), pairing
