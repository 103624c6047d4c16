"""A model in words and curves, for reports and the panel."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..language import tr
from .model import Model
from .system import Subsystem


@dataclass(frozen=True)
class Rule:
    subsystem: int
    """Counted from 0 along the chain."""
    condition: str
    consequent: float
    strength: float
    """The smaller of its two memberships."""
    share: float
    """Its part of its subsystem's output: its strength over that of all rules there."""

    @property
    def text(self) -> str:
        return tr(
            "If {condition}, then similarity is {value:.2f}",
            condition=self.condition,
            value=self.consequent,
        )


@dataclass(frozen=True)
class Partition:
    """The fuzzy sets of one input."""

    name: str
    peaks: np.ndarray

    @property
    def labels(self) -> list[str]:
        unlike, middling, alike = tr("unlike"), tr("middling"), tr("alike")
        inner = {
            2: [unlike, alike],
            3: [unlike, middling, alike],
            4: [unlike, alike],
            5: [unlike, middling, alike],
            6: [unlike, tr("a little unlike"), tr("a little alike"), alike],
            7: [unlike, tr("a little unlike"), middling, tr("a little alike"), alike],
        }[len(self.peaks)]
        return inner if len(self.peaks) < 4 else [tr("very unlike"), *inner, tr("very alike")]

    @property
    def untuned(self) -> Partition:
        """Before lateral displacement."""
        return Partition(self.name, np.linspace(0, 1, len(self.peaks)))

    def memberships(self, sims: np.ndarray) -> np.ndarray:
        """(sets, values). The curves are straight between `peaks`, which suffice to draw them."""
        from skfuzzy import trimf

        feet = np.pad(self.peaks, 1, mode="edge")
        return np.array([trimf(sims, feet[k : k + 3]) for k in range(len(self.peaks))])


@dataclass(frozen=True)
class Stage:
    """A subsystem with its inputs named."""

    subsystem: Subsystem
    so_far: Partition | None
    """None in a system of one variable."""
    own: Partition

    def surface(self, steps: int = 41) -> tuple[np.ndarray, np.ndarray]:
        """The control surface: values from 0 to 1, and outputs by (so far, own) value."""
        line = np.linspace(0, 1, steps)
        outputs = self.subsystem.infer(np.repeat(line, steps), np.tile(line, steps))
        return line, outputs.reshape(steps, steps)

    def condition(self, row: int, column: int) -> str:
        own = tr("{name} is {label}", name=self.own.name, label=self.own.labels[column])
        if self.so_far is None:
            return own
        so_far = tr("{name} is {label}", name=self.so_far.name, label=self.so_far.labels[row])
        return tr("{one} and {other}", one=so_far, other=own)

    def strengths(self, so_far: np.ndarray, own: np.ndarray) -> np.ndarray:
        """(rows, columns, pairs) firing strengths; 0 where an input is missing."""
        known = ~np.isnan(so_far + own)
        rows = np.ones((1, len(own)))
        if self.so_far is not None:
            rows = self.so_far.memberships(np.nan_to_num(so_far))
        return np.minimum(rows[:, None], self.own.memberships(np.nan_to_num(own))) * known


def stages(model: Model) -> list[Stage]:
    """The chosen system's subsystems, in the order of the chain."""
    names = [variable.name for variable in model.variables]
    joined, found = [names[model.system.first]], []
    for subsystem in model.system.subsystems:
        name = " + ".join(joined)
        if len(joined) > 3:
            name = tr("{first} + {count} more", first=joined[0], count=len(joined) - 1)
        so_far = Partition(name, subsystem.so_far_peaks) if len(subsystem.so_far_peaks) else None
        joined.append(names[subsystem.variable])
        found.append(Stage(subsystem, so_far, Partition(joined[-1], subsystem.peaks)))
    return found


def partitions(model: Model) -> list[Partition]:
    """The tuned sets of every input and linking variable, in the order of the chain."""
    return [part for stage in stages(model) for part in (stage.so_far, stage.own) if part]


def fired_rules(model: Model, sims: np.ndarray) -> list[Rule]:
    """The rules that fire, strongest first.

    `sims` has a value (or NaN) for each of the model's variables, or a row of values for many
    pairs; then strengths are means over the pairs.
    """
    sims = np.asarray(sims, float).reshape(len(model.variables), -1)
    rules = []
    for number, (stage, so_far) in enumerate(zip(stages(model), model.system.stages(sims))):
        strengths = stage.strengths(so_far, sims[stage.subsystem.variable]).mean(axis=2)
        for row, column in np.argwhere(strengths > 0).tolist():
            strength = float(strengths[row, column])
            consequent = float(stage.subsystem.consequents[row, column])
            share = strength / float(strengths.sum())
            rules.append(Rule(number, stage.condition(row, column), consequent, strength, share))
    return sorted(rules, key=lambda rule: -rule.strength)
