"""The base of every algorithm."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from typing import Any, ClassVar

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterNumber,
)
from qgis.PyQt.QtGui import QIcon

from ..core.errors import InputError, LimitError, MovesigError
from ..core.language import tr
from . import packages
from .likely_fields import likely_id
from .parameters.base import Declared
from .parameters.tracks import TRACKS
from .resources import icon
from .run import Run
from .setting_names import ParameterId, short_label, worded


class Toolbox(Enum):
    """The provider's groups; the values are their titles."""

    INTERACTIONS = tr("Relative movement")
    SIMILARITY = tr("Similarity in context")
    SETUP = tr("Set-up")


class MovementAlgorithm(QgsProcessingAlgorithm):
    """Subclass this directly, in `algorithms/`, and the provider offers it."""

    ID: ClassVar[str]
    TITLE: ClassVar[str]
    GROUP: ClassVar[Toolbox]
    SUMMARY: ClassVar[str]
    """One sentence, for tooltips."""
    HELP: ClassVar[str]
    """Plain paragraphs with blank lines between them."""
    NEEDS: ClassVar[Sequence[str]] = ()
    """The modules among `packages.PACKAGES` that `compute` imports."""
    PARAMETERS: ClassVar[Sequence[Declared]]

    def compute(self, run: Run) -> None:
        """Read, call the core, write."""
        raise NotImplementedError

    def answer(self, run: Run, output: QgsProcessingParameterDefinition) -> str:
        """What an output holds, in a few words. Its layer is named after this and the input."""
        return short_label(output)

    def parts(self) -> list[Declared]:
        return [part for parameter in self.PARAMETERS for part in parameter.parts()]

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> bool:
        """QGIS makes an instance for each run, and calls this before it leaves the main thread."""
        run = Run(self, parameters, context, feedback or QgsProcessingFeedback())
        self.prepared: dict[Declared, object] = {}
        self._refusal: MovesigError | None = None
        try:
            for part in self.parts():
                self.prepared[part] = part.prepare(run)
        except MovesigError as error:
            self._refusal = error  # raised from here, its words would not reach a script
        return True

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        run = Run(self, parameters, context, feedback or QgsProcessingFeedback())
        try:
            with run.all_or_nothing():
                if self._refusal:
                    raise self._refusal
                needs = [module for part in self.parts() for module in part.needs(run)]
                packages.require([*self.NEEDS, *needs])
                for parameter in self.PARAMETERS:
                    parameter.check(run)
                self._warn_of_forgotten_id(run)
                self.compute(run)
            self._name_layers(run)
        except MovesigError as error:
            raise QgsProcessingException(self._worded(error)) from None
        except MemoryError:
            full = LimitError("The memory ran out. Use a part of INPUT, or close other programs.")
            raise QgsProcessingException(self._worded(full)) from None
        finally:
            self.prepared.clear()  # snapshots of layers keep their files open
        return run.results

    def _worded(self, error: MovesigError) -> str:
        return worded(self, error.template, error.values)

    def _warn_of_forgotten_id(self, run: Run) -> None:
        """The batch dialog and the model designer cannot fill it in."""
        if TRACKS.INPUT not in self.prepared or TRACKS.ID_FIELD.read(run):
            return
        points = TRACKS.INPUT.prepared(run)
        if not points.is_lines and (field := likely_id(points.fields)):
            run.warn('ID_FIELD is empty. If "{field}" tells objects apart, choose it.', field=field)

    def _name_layers(self, run: Run) -> None:
        """Names given in a model stay, and QGIS names a saved layer after its file."""
        points = TRACKS.INPUT.prepared(run).name if TRACKS.INPUT in self.prepared else ""
        for output in self.destinationParameterDefinitions():
            destination = run.results.get(output.name())
            if points and destination and run.context.willLoadLayerOnCompletion(destination):
                details = run.context.layerToLoadOnCompletionDetails(destination)
                if details.name == output.description():
                    details.name = f"{self.answer(run, output)} – {points}"

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        """As QGIS does it, but saying what would be accepted."""
        for definition in self.parameterDefinitions():
            value, allowed = parameters.get(definition.name()), _allowed_values(definition)
            if allowed and value is not None and not definition.checkValueIsAcceptable(value):
                name = ParameterId(definition.name())
                wrong = InputError(
                    "{name} must be {this}, not {that}.", name=name, this=allowed, that=value
                )
                return False, self._worded(wrong)
        accepted, why = super().checkParameterValues(parameters, context)
        if "delimitedtext://" in why:
            why += tr(
                ". Check the path, and that xField and yField are in the header. Add &delimiter=; "
                "for semicolons, &delimiter=%5Ct for tabs, or &skipLines=1 for a title row."
            )
        elif re.search(r"\.(csv|tsv|xlsx?|ods) not found", why, re.IGNORECASE):
            why += tr(", or is empty, or is not in UTF-8, or its first row is no header.")
        elif re.search(r"\.(txt|dat|log) not found", why, re.IGNORECASE):
            why += tr(". If it is there and holds a table, give it the ending .csv.")
        return accepted, why

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        for parameter in self.PARAMETERS:
            parameter.declare(self)

    def createCustomParametersWidget(self, parent: Any = None) -> Any:
        return self.provider().make_dialog(self)

    def createInstance(self) -> MovementAlgorithm:
        return type(self)()

    def name(self) -> str:
        return self.ID

    def displayName(self) -> str:
        return self.TITLE

    def groupId(self) -> str:
        return self.GROUP.name.lower()

    def group(self) -> str:
        return self.GROUP.value

    def icon(self) -> QIcon:
        return icon(self.ID)

    def shortDescription(self) -> str:
        return self.SUMMARY

    def shortHelpString(self) -> str:
        return self.HELP


def _allowed_values(definition: QgsProcessingParameterDefinition) -> str:
    if isinstance(definition, QgsProcessingParameterNumber):
        low, high = definition.minimum(), definition.maximum()
        return tr("a number from {low:g} to {high:g}", low=low, high=high)
    if isinstance(definition, QgsProcessingParameterEnum):
        return tr(" or ").join(definition.options())
    return ""
