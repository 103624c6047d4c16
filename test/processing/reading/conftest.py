import pytest

from movesig.test.support.layer_files import machine_zone


@pytest.fixture(autouse=True)
def in_berlin(qgis):
    """Its clocks skip from 02:00 to 03:00 on 28 March 2021."""
    with machine_zone("Europe/Berlin"):
        yield
