"""Life cycle: hands the provider, the panel and the menu to QGIS."""

from qgis.core import QgsApplication

from ..core.language import use_language
from ..processing.resources import RESOURCES

use_language(QgsApplication.locale(), RESOURCES / "locale")
