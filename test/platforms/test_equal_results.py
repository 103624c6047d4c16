"""Another platform gives the results that Linux gave a moment before, when `scripts/test` asked."""

import inspect
import os
from pathlib import Path

import numpy as np
import pytest

from movesig.core import api
from movesig.test.platforms import analyses

LINUX_RESULTS = os.environ.get("MOVESIG_LINUX_RESULTS")
ROUNDING = 1e-5
"""Warping and clustering work in single precision, and each platform rounds in its own way."""


def agree(name, here, linux):
    if (here.shape, here.dtype.kind) != (linux.shape, linux.dtype.kind):
        return False
    if here.dtype.kind == "i" and here.ndim and here.dtype != linux.dtype:
        return False  # right at this size, perhaps, but not at a larger one
    if here.dtype.kind == "f":
        return np.allclose(here, linux, rtol=ROUNDING, atol=ROUNDING, equal_nan=True)
    if here.dtype.kind == "M" or name.endswith("_us"):  # a computed moment may round either way
        return np.all(abs(here.astype(np.int64) - linux.astype(np.int64)) <= 1)
    return np.array_equal(here, linux)


@pytest.mark.skipif(not LINUX_RESULTS, reason="needs MOVESIG_PYTHON=windows or oldest scripts/test")
@pytest.mark.parametrize("analysis", analyses.ANALYSES)
def test_results_equal_those_on_linux(analysis):
    here = dict(analyses.arrays_in(analysis()))
    with np.load(Path(LINUX_RESULTS, f"{analysis.__name__}.npz")) as linux:
        assert here.keys() == set(linux)
        assert [name for name in here if not agree(name, here[name], linux[name])] == []


def test_every_function_of_the_api_is_compared():
    functions = [name for name in api.__all__ if inspect.isfunction(getattr(api, name))]
    source = inspect.getsource(analyses)
    assert [name for name in functions if f"api.{name}(" not in source] == []
