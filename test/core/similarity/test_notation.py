from random import Random

import pytest

from movesig.core.errors import InputError
from movesig.core.similarity.notation import parse_scales, parse_weights
from movesig.core.similarity.variables import Scale, ScaleType


def test_scales():
    assert parse_scales(" grade: easy<so so < hard ;type:Nominal\nsac:scale: angle;") == {
        "grade": Scale(ScaleType.ORDINAL, ("easy", "so so", "hard")),
        "type": Scale(ScaleType.NOMINAL),
        "sac:scale": Scale(ScaleType.ANGLE),
    }


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_scales, "grade", "cannot read 'grade'"),
        (parse_scales, "grade: hard > easy", "from low to high"),
        (parse_scales, "grade: a < < b", "from low to high"),
        (parse_scales, "grade: a < b < A", "twice"),
        (parse_scales, "grade: 1 < 1.0", "twice"),
        (parse_scales, "grade: a < b, type: nominal", "semicolons"),
        (parse_weights, "speed: 1; speed: 2", "twice"),
        (parse_weights, "speed: -1", "from 0"),
        (parse_weights, "speed: nan", "from 0"),
        (parse_weights, "speed: 0,5", "decimal point"),
        (parse_weights, "speed = 2", "colon"),
    ],
)
def test_mistakes_are_named(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize("parse", [parse_scales, parse_weights])
def test_any_text_gives_a_result_or_a_clear_error(parse):
    pieces = [*"a:;<{} \n\0é-.", ": ", "a: ", "b: ", "1", "1e999", "nan", "angle", "x<y", "{0}"]
    random, outcomes = Random(0), set()
    for _ in range(5000):
        try:
            outcomes.add(len(parse("".join(random.choices(pieces, k=random.randrange(9))))))
        except InputError:
            outcomes.add("refused")
    assert {0, 1, "refused"} <= outcomes
