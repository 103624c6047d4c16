"""Extreme values and parameters give a result or a message, in every algorithm."""

import os
import random
import time

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingException,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterNumber,
)

from movesig.processing.algorithm import MovementAlgorithm
from movesig.test.support import headless
from movesig.test.support.layer_files import write_csv

RUNS = int(os.environ.get("MOVESIG_EXTREME_RUNS", "6"))
FIRST = int(os.environ.get("MOVESIG_EXTREME_SEED", "0"))
ODD = [1e308, -1e308, "inf", "-inf", "nan", "", 1e29, 9e14, -9e14, 1e-320, 0, -9999, 180, -90, 90]
CLOCKS = [
    lambda step: step,
    lambda step: step * 1e-6,
    lambda step: step * 3e9 - 4e10,
    lambda step: 9.9e10 + step,
    lambda step: f"{1 + 400 * step:04}-03-01T00:00:00Z",
    lambda step: f"9999-12-31 23:59:{step:02}",
    lambda step: f"2024-05-21 11:{step:02}",
]


class Impatient(headless.Feedback):
    """Some limits allow hours of work, and a cancelled run ends in a message too."""

    def __init__(self):
        super().__init__()
        self._until = time.monotonic() + 1

    def isCanceled(self):
        return time.monotonic() > self._until


def extreme_rows(draw):
    clock, scale = draw.choice(CLOCKS), draw.choice([0, 1e-300, 1e-9, 1e-4, 1e-4, 1, 1, 3, 1e13])
    x0, y0 = draw.choice([(10, 50), (10, 50), (179.9999, -30), (0, 89.9999), (0, 0)])
    rows = []
    for name in range(draw.choice([1, 2, 3, 12, 12])):
        x, y = x0 + scale * draw.random(), y0 - scale * draw.random()
        for step in range(draw.choice([2, 3, 20, 20])):
            x, y = x + scale * draw.gauss(0.5, 1), y - scale * draw.random()
            rows.append([name, clock(step), x, y, draw.random(), name % 2])
    for _ in range(draw.choice([0, 1, 5])):
        draw.choice(rows)[draw.choice([1, 2, 3, 4, 4])] = draw.choice(ODD)
    return rows


def extreme_parameters(draw, algorithm):
    given = {"ID_FIELD": "id", "TIME_FIELD": "t", "PATTERN": draw.choice(["overtake", "follow"])}
    options = {
        **dict.fromkeys(["Z_FIELD", "SPLIT_BY"], "value"),
        **dict.fromkeys(["INTERNAL_FIELDS", "EXTERNAL_FIELDS", "KEEP_FIELDS"], "value"),
        **dict.fromkeys(["SCENE_FIELD", "CLASS_FIELD"], "team"),
        **dict.fromkeys(["FOCUS", "QUERY_FILTER"], "id = '0'"),
    }
    given.update({name: value for name, value in options.items() if draw.random() < 0.2})
    given["CRS"] = draw.choice(["", "", "EPSG:4326", "EPSG:4326", "EPSG:3857"])
    for definition in algorithm.parameterDefinitions():
        name = definition.name()
        if definition.isDestination():
            given[name] = "TEMPORARY_OUTPUT" if name == "OUTPUT" or draw.random() < 0.5 else None
        elif isinstance(definition, QgsProcessingParameterNumber) and draw.random() < 0.15:
            low, high = definition.minimum(), definition.maximum()
            whole = definition.dataType() == QgsProcessingParameterNumber.Type.Integer
            value = draw.choice([low, high, low + 1, low + 1 if whole else max(low, 1e-300)])
            given[name] = int(value) if whole else value
        elif isinstance(definition, QgsProcessingParameterEnum) and draw.random() < 0.4:
            given[name] = draw.choice(definition.options())
        elif isinstance(definition, QgsProcessingParameterBoolean) and draw.random() < 0.05:
            given[name] = True
    return given


def test_no_run_ends_in_a_traceback(qgis, tmp_path):
    algorithms = [
        algorithm
        for algorithm in QgsApplication.processingRegistry().providerById("movesig").algorithms()
        if isinstance(algorithm, MovementAlgorithm) and algorithm.parameterDefinition("INPUT")
    ]
    faults, results = [], 0
    for algorithm in algorithms:
        for seed in range(FIRST, FIRST + RUNS):
            draw = random.Random(f"{algorithm.name()} {seed}")
            path = tmp_path / f"{algorithm.name()}{seed}.csv"
            write_csv(path, "id,t,x,y,value,team", extreme_rows(draw))
            given = extreme_parameters(draw, algorithm)
            try:
                headless.run(algorithm.name(), Impatient(), INPUT=str(path), **given)
                results += 1
            except QgsProcessingException as error:
                if "Traceback" in str(error):
                    faults.append(f"{algorithm.name()}, seed {seed}, {given}\n{error}")
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)
    assert results >= len(algorithms)
