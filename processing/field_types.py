"""The types of fields, which QGIS 3.38 moved from QVariant to QMetaType."""

from qgis.core import Qgis
from qgis.PyQt.QtCore import QMetaType, QVariant

_TYPES = QMetaType.Type if Qgis.versionInt() >= 33800 else QVariant.Type  # noqa: QGS402
BOOLEAN, LONG, DOUBLE = _TYPES.Bool, _TYPES.LongLong, _TYPES.Double
TEXT, DATE, DATE_TIME = (
    (_TYPES.QString, _TYPES.QDate, _TYPES.QDateTime)
    if Qgis.versionInt() >= 33800
    else (_TYPES.String, _TYPES.Date, _TYPES.DateTime)
)
