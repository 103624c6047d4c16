"""A model as JSON text. `docs/similarity.md` describes the format."""

from __future__ import annotations

import json
import math
import re
from typing import Any

import numpy as np

from ..errors import InputError
from ..similarity.comparison import MAX_VARIABLES
from ..similarity.scoring import WeightedCdtw
from ..similarity.variables import DERIVED, Dimensions, Route, Sampling, Scale, ScaleType, Variable
from ..space import Space
from .model import Candidate, Model, Target
from .system import MOST_SETS, Subsystem, System

FORMAT = "movesig-fuzzy-model"
FORMAT_VERSION = 2
MAX_MODEL_BYTES = 50_000_000
_ERRORS = ("training_rmse", "validation_rmse", "test_rmse")
_DAMAGE = (
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    AttributeError,
    OverflowError,
    RecursionError,
)


def dump_model(model: Model, compact: bool = False) -> str:
    """Write a model as JSON text, which `parse_model` and the algorithm fuzzysimilarity read.

    Args:
        model: from `train`.
        compact: on one line, and not laid out for reading.

    >>> from movesig.core import api
    >>> car, t = np.divmod(np.arange(60), 5)
    >>> compared = api.compare_trajectories(api.build_tracks(car, t, x=car * t, y=car))
    >>> from movesig.core.fuzzy.training import Search
    >>> text = api.dump_model(api.train(compared, search=Search(generations=5)).model)
    >>> [variable.name for variable in api.parse_model(text).variables]
    ['position', 'speed', 'direction', 'length']
    """
    names = [variable.name for variable in model.variables]
    stored = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "target": model.target.value,
        "space": model.space.value,
        "sampling": vars(model.sampling) | {"route": Route(model.sampling.route).value},
        "variables": _dump_measure(model.measure),
        "chosen": model.chosen,
        "front": [_dump_candidate(candidate, names) for candidate in model.front],
    }
    if compact:
        return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
    text = json.dumps(stored, ensure_ascii=False, indent=2)
    # A row of numbers on one line, so that rule tables look like tables.
    return re.sub(r"\[\n[-+.,\de\s]+\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n"


def parse_model(text: str | bytes) -> Model:
    """Read a model from the JSON text of this or any earlier release.

    `model.compare(tracks)` then prepares other tracks to be scored on the model's own scale.
    Anything but a sound model raises `MovesigError`.

    >>> try:
    ...     parse_model("[]")
    ... except InputError as error:
    ...     print(error)
    This is not a Movement Signatures model. Make one with trainfuzzy.
    """
    try:
        stored = json.loads(text)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError("This is not a Movement Signatures model. Make one with trainfuzzy.")
        if stored["version"] > FORMAT_VERSION:
            raise InputError("A newer Movement Signatures made this model. Update the plugin.")
        return _model(_migrated(stored))
    except _DAMAGE as error:
        raise InputError(
            "The model is damaged ({why}). Restore the file, or train it again.",
            why=f"{type(error).__name__}: {error}"[:200],
        ) from None


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["version"] == 1:
        stored["sampling"] |= {
            "route": "dtw",
            "split_by": "",
            "split_stay_s": 0,
            "stay_distance_m": 100,
        }
    return stored


def _dump_measure(measure: WeightedCdtw) -> list[dict[str, Any]]:
    return [
        {
            "name": variable.name,
            "field": variable.field,
            "dimension": variable.dimension.value,
            "kind": variable.scale.kind.value,
            "levels": list(variable.scale.levels),
            "per_point": variable.per_point,
            "spread": None if math.isnan(spread) else spread,
            "weight": weight,
        }
        for variable, spread, weight in zip(
            measure.variables, measure.spreads.tolist(), measure.weights.tolist()
        )
    ]


def _dump_candidate(candidate: Candidate, names: list[str]) -> dict[str, Any]:
    stored = {"rules": candidate.rules, **{key: getattr(candidate, key) for key in _ERRORS}}
    if candidate.system is not None:
        stored["first"] = names[candidate.system.first]
        stored["subsystems"] = [
            {
                "variable": names[subsystem.variable],
                "so_far_peaks": subsystem.so_far_peaks.tolist(),
                "peaks": subsystem.peaks.tolist(),
                "consequents": subsystem.consequents.tolist(),
            }
            for subsystem in candidate.system.subsystems
        ]
    return stored


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def _number(value: Any, most: float = 1e300) -> float:
    _require(type(value) in (int, float) and 0 <= value <= most, f"{value!r} is out of range")
    return float(value)


def _text(value: Any) -> str:
    _require(isinstance(value, str) and value.encode(), f"{value!r} is not a name")
    return value


def _model(stored: dict[str, Any]) -> Model:
    measure = _measure(stored["variables"])
    names = [variable.name for variable in measure.variables]
    front = [_candidate(candidate, names) for candidate in stored["front"]]
    chosen = stored["chosen"]
    _require(type(chosen) is int and chosen >= 0 and front[chosen].system, "no chosen system")
    space, target = Space(stored["space"]), Target(stored["target"])
    return Model(measure, _sampling(stored["sampling"]), space, target, front, chosen)


def _sampling(stored: dict[str, Any]) -> Sampling:
    numbers = ("split_gap_s", "max_gap_s", "split_stay_s", "stay_distance_m")
    return Sampling(
        max_points=int(_number(stored["max_points"], 1e12)),
        route=Route(stored["route"]),
        split_by="" if stored["split_by"] == "" else _text(stored["split_by"]),
        **{key: _number(stored[key], 1e12) for key in numbers},
    )


def _measure(stored: Any) -> WeightedCdtw:
    variables = [_variable(variable) for variable in stored]
    names = {variable.name.casefold() for variable in variables}
    _require(len(names) == len(variables) <= MAX_VARIABLES, "variables repeat, or are too many")
    spreads = np.array(
        [
            np.nan if variable.scale.kind.qualitative else _number(entry["spread"])
            for variable, entry in zip(variables, stored)
        ]
    )
    weights = np.array([_number(entry["weight"]) for entry in stored])
    _require(weights.any() and spreads.all(), "a spread, or every weight, is 0")
    return WeightedCdtw(variables, spreads, weights)


def _variable(stored: dict[str, Any]) -> Variable:
    if stored["field"] is None:
        return DERIVED[stored["name"]]
    _require(type(stored["per_point"]) is bool, "per_point is neither true nor false")
    scale = Scale(ScaleType(stored["kind"]), tuple(map(_text, stored["levels"])))
    name, field = _text(stored["name"]), _text(stored["field"])
    return Variable(name, Dimensions(stored["dimension"]), scale, stored["per_point"], field)


def _candidate(stored: dict[str, Any], names: list[str]) -> Candidate:
    training, validation, test = (_number(stored[key]) for key in _ERRORS)
    if "subsystems" not in stored:
        return Candidate(int(_number(stored["rules"], 1e6)), training, validation, test, None)
    subsystems = [_subsystem(subsystem, names) for subsystem in stored["subsystems"]]
    system = System(names.index(stored["first"]), subsystems)
    two_inputs = [len(subsystem.so_far_peaks) > 0 for subsystem in subsystems]
    lone = two_inputs == [False] and len(system.variables) == 1
    chained = all(two_inputs) and len(system.variables) == len(subsystems) + 1 > 1
    _require(lone or chained, "the subsystems do not form a chain")
    return Candidate(system.rules, training, validation, test, system)


def _subsystem(stored: dict[str, Any], names: list[str]) -> Subsystem:
    so_far = _peaks(stored["so_far_peaks"]) if stored["so_far_peaks"] != [] else np.empty(0)
    peaks = _peaks(stored["peaks"])
    table = np.array([[_number(value, 1) for value in row] for row in stored["consequents"]])
    _require(table.shape == (max(len(so_far), 1), len(peaks)), "a rule table has the wrong size")
    rising = (np.diff(table, axis=0) >= 0).all() and (np.diff(table, axis=1) >= 0).all()
    _require(rising and table[-1, -1] == 1, "consequents must rise to 1")
    return Subsystem(names.index(stored["variable"]), so_far, peaks, table)


def _peaks(stored: Any) -> np.ndarray:
    peaks = np.array([_number(peak, 1) for peak in stored])
    rising = 2 <= len(peaks) <= MOST_SETS and (np.diff(peaks) > 1e-9).all()
    _require(rising and peaks[0] == 0 and peaks[-1] == 1, "peaks must rise from 0 to 1")
    return peaks
