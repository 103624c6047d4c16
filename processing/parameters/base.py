"""What an algorithm lists in `PARAMETERS`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingOutputNumber,
    QgsProcessingParameterDefinition,
)

from ..run import Run
from ..setting_names import ParameterId


class Declared:
    """A parameter, an output, or a group of them."""

    NEEDS: Sequence[str] = ()
    """Modules among `packages.PACKAGES`. A parameter needs them only if it is set."""

    def declare(self, algorithm: QgsProcessingAlgorithm) -> None:
        raise NotImplementedError

    def parts(self) -> Iterator[Declared]:
        """Itself and, for a group, all that it holds."""
        yield self

    def needs(self, run: Run) -> Sequence[str]:
        return self.NEEDS

    def prepare(self, run: Run) -> object:
        """Take what the run needs from a layer or the project, on their own thread.

        This comes before `check`, and must be quick, as the desktop waits for it.
        """
        return None

    def prepared(self, run: Run) -> Any:
        """What `prepare` returned for this run."""
        return run.algorithm.prepared[self]

    def check(self, run: Run) -> None:
        """Refuse, before any work, a value that cannot be used."""


class Parameter(Declared):
    def __init__(self, name: str, label: str, *, help: str, advanced: bool = False) -> None:
        self.name: str = ParameterId(name)
        self.label = label
        self.help = help
        self.advanced = advanced

    def definition(self) -> QgsProcessingParameterDefinition:
        raise NotImplementedError

    def declare(self, algorithm: QgsProcessingAlgorithm) -> None:
        definition = self.definition()
        definition.setHelp(self.help)
        if self.advanced:
            definition.setFlags(
                definition.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced
            )
        algorithm.addParameter(definition)

    def needs(self, run: Run) -> Sequence[str]:
        return self.NEEDS if self.NEEDS and self.is_set(run) else ()

    def is_set(self, run: Run) -> bool:
        """Whether the user gave a value. Qt 5's NULL equals None without being it."""
        return run.parameters.get(self.name) not in (None, "")


class Group(Declared):
    """Parameters that recur together. A subclass reads them back as one value."""

    MEMBERS: Sequence[Declared]

    def declare(self, algorithm: QgsProcessingAlgorithm) -> None:
        for member in self.MEMBERS:
            member.declare(algorithm)

    def parts(self) -> Iterator[Declared]:
        yield self
        for member in self.MEMBERS:
            yield from member.parts()

    def check(self, run: Run) -> None:
        for member in self.MEMBERS:
            member.check(run)


class Total(Declared):
    """A numeric output, for models and scripts."""

    def __init__(self, name: str, label: str) -> None:
        self.name = name
        self.label = label

    def declare(self, algorithm: QgsProcessingAlgorithm) -> None:
        algorithm.addOutput(QgsProcessingOutputNumber(self.name, self.label))

    def write(self, run: Run, value: float) -> None:
        run.results[self.name] = int(value) if float(value).is_integer() else float(value)
