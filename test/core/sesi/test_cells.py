import numpy as np
import pytest

from movesig.core.errors import InputError
from movesig.core.qtc.relations import Calculus
from movesig.core.sesi.cells import Cells
from movesig.core.sesi.mosaic import Mosaic

B, C = Cells(Calculus.B, 6), Cells(Calculus.C, 3)


def test_feasible_counts():
    assert [B.feasible(n).sum() for n in range(1, 7)] == [9, 40, 200, 952, 4624, 22272]
    assert [C.feasible(n).sum() for n in range(1, 4)] == [81, 2320, 78800]


def test_the_first_relation_picks_the_coarsest_block():
    assert B.symbols(B.layout(1)[0, 2]) == "(- +)"
    overtake = B.layout(3)[0 * 9 + 1 * 3 + 2, 2 * 9 + 1 * 3 + 0]
    assert B.symbols(overtake) == "(- +) (0 0) (+ -)"
    assert (
        B.words(overtake)
        == "k follows l; then neither moves toward or away from the other; then l follows k"
    )
    assert B.symbols(B.mirror[overtake]) == "(+ -) (0 0) (- +)"
    assert B.cell_of(B.relations_of(overtake)) == overtake
    assert C.symbols(C.layout(1)[0 * 3 + 2, 1 * 3 + 0]) == "(- 0 + -)"


def test_mirroring_transposes_the_raster():
    for cells in B, C:
        assert (cells.mirror[cells.layout(2)] == cells.layout(2).T).all()


def test_a_whole_group_makes_a_triangle_with_infeasible_cells_blank():
    mosaic = Mosaic.of([("b", "c"), ("a", "c"), ("a", "b")])
    assert (mosaic.row_ids, mosaic.column_ids) == (["a", "b"], ["b", "c"])
    raster = mosaic.raster(
        B, 2, np.array([0, 0]), np.array([B.layout(2)[1, 7], 3]), np.array([5, 9])
    )
    assert np.isnan(raster[9:, :9]).all()
    assert np.isfinite(raster).sum() == 3 * 40
    assert raster[9 + 1, 9 + 7] == np.nansum(raster) == 5


def test_too_long_patterns_are_refused():
    with pytest.raises(InputError, match="`length` must be from 1 to 3 with QTC_C"):
        Cells(Calculus.C, 4)
