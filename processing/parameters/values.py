"""Parameters that hold one plain value."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from typing import Any, Generic, TypeVar

from qgis.core import (
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterField,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from ...core.errors import InputError
from ...core.language import tr
from ..run import Run
from .base import Parameter

Option = TypeVar("Option", bound=Enum)


class Number(Parameter):
    """A finite number. Without a default it is optional.

    `read` checks the range again, as QGIS lets NaN through and models skip its check.
    """

    TYPE = QgsProcessingParameterNumber.Type.Double
    LARGEST = 1e10

    def __init__(
        self,
        name: str,
        label: str,
        default: float | None,
        *,
        minimum: float = 0,
        maximum: float | None = None,
        **common: Any,
    ) -> None:
        super().__init__(name, label, **common)
        self.default = default
        self.minimum = minimum
        self.maximum = self.LARGEST if maximum is None else maximum

    def definition(self) -> QgsProcessingParameterNumber:
        is_optional = self.default is None
        definition = QgsProcessingParameterNumber(
            self.name, self.label, self.TYPE, self.default, is_optional, self.minimum, self.maximum
        )
        # Dialogs round to six decimals, which is too few where the range goes below that.
        if 0 < self.minimum < 1e-6:
            definition.setMetadata({"widget_wrapper": {"decimals": 15}})
        return definition

    def check(self, run: Run) -> None:
        self.read_if_set(run)

    def read_if_set(self, run: Run) -> float | None:
        return self.read(run) if self.is_set(run) else None

    def read(self, run: Run) -> float:
        # QGIS would read text that is no number, such as 0,2, as 0.
        text = run.algorithm.parameterAsString(run.parameters, self.name, run.context)
        value = math.nan
        with suppress(ValueError):
            value = float(text)
        if not self.minimum <= value <= self.maximum:
            raise InputError(
                "{name} must be a number from {minimum:g} to {maximum:g}, not {text}.",
                name=self.name,
                minimum=self.minimum,
                maximum=self.maximum,
                text=text,
            )
        return value


class Seconds(Number):
    """A plain number whose label gains the unit. QGIS's duration widget would give milliseconds."""

    def __init__(self, name: str, label: str, default: float | None, **common: Any) -> None:
        what, _, note = label.partition(" (")
        unit = tr("seconds")
        label = f"{what} ({unit}; {note}" if note else f"{what} ({unit})"
        super().__init__(name, label, default, **common)


class Count(Number):
    TYPE = QgsProcessingParameterNumber.Type.Integer
    LARGEST = 2**31 - 1  # more overflows the dialog's spin box

    def read(self, run: Run) -> int:
        value = super().read(run)
        if not value.is_integer():
            raise InputError(
                "{name} must be a whole number, not {value:g}.", name=self.name, value=value
            )
        return int(value)


class Choice(Parameter, Generic[Option]):
    """A member of a core enum, passed by its value. Dialogs show its entry in `labels`."""

    def __init__(
        self,
        name: str,
        label: str,
        default: Option,
        *,
        labels: Mapping[Option, str] | None = None,
        **common: Any,
    ) -> None:
        super().__init__(name, label, **common)
        self.default = default
        self.labels = labels or {}

    def definition(self) -> QgsProcessingParameterEnum:
        options = [option.value for option in type(self.default)]
        definition = QgsProcessingParameterEnum(
            self.name, self.label, options, defaultValue=self.default.value, usesStaticStrings=True
        )
        labels = {option.value: label for option, label in self.labels.items()}
        definition.setMetadata({"labels": labels})
        return definition

    def read(self, run: Run) -> Option:
        value = run.algorithm.parameterAsEnumString(run.parameters, self.name, run.context)
        return type(self.default)(value)


def choice_labels(definition: QgsProcessingParameterDefinition) -> dict[str, str]:
    """What dialogs show in place of the names of a parameter's options."""
    return definition.metadata().get("labels") or {}


class Flag(Parameter):
    """A check box that starts unticked."""

    def definition(self) -> QgsProcessingParameterBoolean:
        return QgsProcessingParameterBoolean(self.name, self.label, False)

    def read(self, run: Run) -> bool:
        return run.algorithm.parameterAsBoolean(run.parameters, self.name, run.context)


class Text(Parameter):
    """A line of text; empty when not given."""

    def __init__(self, name: str, label: str, default: str | None = None, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.default = default

    def definition(self) -> QgsProcessingParameterString:
        return QgsProcessingParameterString(
            self.name, self.label, self.default, optional=self.default is None
        )

    def read(self, run: Run) -> str:
        return run.algorithm.parameterAsString(run.parameters, self.name, run.context).strip()


class FieldName(Parameter):
    """The name of a field of `INPUT`; empty when not given."""

    def __init__(self, name: str, label: str, *, optional: bool = True, **common: Any) -> None:
        super().__init__(name, label, **common)
        self.optional = optional

    def definition(self) -> QgsProcessingParameterField:
        return QgsProcessingParameterField(
            self.name, self.label, parentLayerParameterName="INPUT", optional=self.optional
        )

    def read(self, run: Run) -> str:
        return run.algorithm.parameterAsString(run.parameters, self.name, run.context)


class FieldNames(Parameter):
    """Any number of fields of `INPUT`."""

    def definition(self) -> QgsProcessingParameterField:
        return QgsProcessingParameterField(
            self.name,
            self.label,
            parentLayerParameterName="INPUT",
            allowMultiple=True,
            optional=True,
        )

    def read(self, run: Run) -> list[str]:
        return field_names(run, self.name)


def field_names(run: Run, parameter: str) -> list[str]:
    # QGIS 3.32 renamed the method.
    read = getattr(run.algorithm, "parameterAsStrings", None) or run.algorithm.parameterAsFields
    return [name for name in read(run.parameters, parameter, run.context) if name]


SEED = Count(
    "SEED",
    tr("Random seed"),
    0,
    advanced=True,
    help=tr("The same seed gives the same samples, and so the same result."),
)
CLUSTERS = Count(
    "CLUSTERS",
    tr("Number of clusters (0 = automatic)"),
    0,
    maximum=50,
    help=tr(
        "Tiny branches of the tree are outliers: they form cluster 0 and do not count. 0 picks "
        "the clearest cut."
    ),
)
