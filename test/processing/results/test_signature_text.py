import random
from contextlib import suppress

import numpy as np
import pytest

from movesig.core.errors import InputError
from movesig.processing.results.header import Header, read_header
from movesig.processing.results.signature_text import read_signatures
from movesig.processing.results.signatures import read_method
from movesig.test.support.headless import run
from movesig.test.support.points import sample

RUNS = [
    ("sesicluster", {"CALCULUS": "C", "MEASURE": "duration"}),
    ("hypersesi", {"WINDOW": 600, "MAX_DISTANCE": 0, "LENGTH": 2}),
]


@pytest.mark.parametrize("algorithm, options", RUNS)
def test_stored_signatures_give_the_same_distances_again(qgis, algorithm, options):
    outcome = run(algorithm, **{**sample("ships"), **options}, DISTANCES="TEMPORARY_OUTPUT")
    cells, method = read_method(read_header(outcome.layer()))
    texts = [row["signature"] for row in outcome.rows()]
    comparison, pair_ids = read_signatures(texts, cells, method.metric, method.roles)
    assert bool(pair_ids) == (algorithm == "hypersesi")
    np.testing.assert_allclose(
        comparison.matrix()[np.triu_indices(len(texts), 1)],
        [row["distance"] for row in outcome.rows("DISTANCES")],
        atol=1e-12,
    )


def mangled(text, rng):
    at = rng.randrange(len(text))
    damage = rng.choice([*'{}[]":,-+0 e', "null", "NaN", "1e999", "[]", "{}", "9" * 400, ""])
    return text[:at] + damage + text[at + rng.choice([0, 1, 1, 4]) :]


@pytest.mark.parametrize("algorithm", ["sesicluster", "hypersesi"])
def test_damaged_fields_give_a_result_or_a_clear_error(qgis, algorithm):
    row, rng = run(algorithm, **sample("traffic")).rows()[0], random.Random(0)
    cells, method = read_method(Header.parse(row["movesig"]))
    read = 0
    for text in [None, 7, "", "[]", "{}", *(mangled(row["signature"], rng) for _ in range(1500))]:
        with suppress(InputError):
            comparison, _ = read_signatures(
                [row["signature"], text], cells, method.metric, method.roles
            )
            assert 0 <= comparison.matrix()[0, 1] <= 1
            read += 1
        with suppress(InputError):
            read_method(Header.parse(mangled(row["movesig"], rng)))
    assert 0 < read < 1000


def test_a_layer_from_a_newer_release_says_so(qgis):
    with pytest.raises(InputError, match="newer"):
        Header.parse('{"format": 3}')
