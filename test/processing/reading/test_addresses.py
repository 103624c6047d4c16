"""A text file that QGIS cannot open as it is addressed gets a message with the remedy."""

import pytest
from qgis.core import QgsProcessingException

from movesig.test.support.data import csv_uri
from movesig.test.support.headless import run

TABLE = "id,t,x,y\na,0,0.5,0.5\na,1,1.5,0.5\nb,0,5.5,0.5\nb,1,4.5,0.5\n"
WITH_COMMAS = TABLE.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "text, given, remedy",
    [
        (TABLE.replace(",", ";"), "", "&delimiter=;"),
        (TABLE.replace(",", "\t"), "", "&delimiter=%5Ct"),
        (f"Our trial\n{TABLE}", "", "&skipLines=1"),
        (WITH_COMMAS, "&delimiter=;", "&decimalPoint=,"),
    ],
)
def test_the_remedy_that_the_message_names_works(qgis, tmp_path, text, given, remedy):
    (tmp_path / "points.csv").write_text(text)
    address, fields = (
        csv_uri(tmp_path / "points.csv") + given,
        {"ID_FIELD": "id", "TIME_FIELD": "t"},
    )
    with pytest.raises(QgsProcessingException, match=remedy):
        run("qtclabel", INPUT=address, **fields)
    (episode,) = run("qtclabel", INPUT=address + remedy, **fields).rows()
    assert (episode["relation"], episode["distance"]) == ("(- -)", 5)
