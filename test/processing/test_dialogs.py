import pytest

from movesig.test.support.desktop import run_in_desktop


def test_what_is_typed_into_any_dialog_is_what_the_run_reads():
    seen = run_in_desktop("movesig.test.processing.sweep:observe")
    assert seen["sesicluster, Designer, typed"]["WINDOW"][0] > 0
    assert seen["qtclabel, Batch, least or cleared"]["TIME_UNIT"] == [1e-9, 1e-9]
    wrong = [
        f"{where}: {name} is {read!r}, not {meant!r}"
        for where, pairs in seen.items()
        for name, (meant, read) in pairs.items()
        if read != (pytest.approx(meant, rel=1e-13, abs=0) if isinstance(meant, float) else meant)
    ]
    assert not wrong, "\n".join(wrong)
