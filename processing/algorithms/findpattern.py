from __future__ import annotations

from ...core.language import tr
from ...core.qtc.matches import Timing, find_matches
from ...core.qtc.patterns import PRESETS, parse_pattern
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.base import Total
from ..parameters.outputs import MULTI_LINES, LayerOutput
from ..parameters.pairs import PAIRS
from ..parameters.values import Seconds, Text
from ..results.episodes import match_tables
from ..run import Run
from .pairing import read_pairs


class FindPattern(MovementAlgorithm):
    ID = "findpattern"
    TITLE = tr("Find overtakes, meetings and other patterns")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Finds where two objects go through a sequence of QTC relations.")
    HELP = tr(
        "Searches every encounter for a sequence of relations of the Qualitative Trajectory "
        "Calculus (Van de Weghe 2004). Both role orders are tried, each event is reported once, "
        "and id_k is the object in the pattern's first role, such as the overtaker. Set the "
        "greatest distance: the calculus knows directions only, so far-off objects also match."
        "\n\nThe presets are:\n{presets}\nThe first three also check that the objects go past "
        "each other, and do not just turn back.\n\n"
        "In a relation, the first symbol says whether k moves toward l (-), away (+) or neither "
        "(0), and the second says the same of l. Two more, for left (-) and right (+), make it "
        "QTC_C. ? is any symbol and [-0] either of two. ... allows other episodes in between, "
        "and ! asks for an episode that lasts.\n\n"
        "No match spans a gap. Distances are ground metres, or the layer's unit if it has no CRS.",
        presets="\n".join(f"{name}:  {sequence}" for name, sequence in PRESETS.items()),
    )
    NEEDS = ("shapely",)

    PATTERN = Text(
        "PATTERN",
        tr("Pattern"),
        "overtake",
        help=tr(
            "A sequence such as (- +) ... (+ -), or a preset: {names}. It is matched in the "
            "calculus that it is written in.",
            names=", ".join(PRESETS),
        ),
    )
    MAX_BETWEEN = Seconds(
        "MAX_BETWEEN",
        tr("Longest time that ... may skip (0 = automatic)"),
        Timing.max_between_s,
        advanced=True,
        help=tr("In seconds. Automatic is 20 times the typical time between fixes, or 20 steps."),
    )
    MIN_LASTING = Seconds(
        "MIN_LASTING",
        tr("Shortest episode marked ! (0 = automatic)"),
        Timing.min_lasting_s,
        advanced=True,
        help=tr("In seconds. Automatic is 5 times the typical time between fixes, or 5 steps."),
    )
    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Matches"),
        MULTI_LINES,
        help=tr("The paths of k and of l during each match, with their closest approach."),
    )
    MATCHES = Total("MATCHES", tr("Matches"))
    ENCOUNTER_COUNT = Total("ENCOUNTER_COUNT", tr("Encounters searched"))
    PARAMETERS = (PAIRS, PATTERN, MAX_BETWEEN, MIN_LASTING, OUTPUT, MATCHES, ENCOUNTER_COUNT)

    def compute(self, run: Run) -> None:
        pattern = parse_pattern(self.PATTERN.read(run))
        timing = Timing(self.MAX_BETWEEN.read(run), self.MIN_LASTING.read(run))
        paired, pairing = read_pairs(run.stage(0, 40))
        matches = find_matches(pairing, pattern, timing, run.stage(40, 75).progress)
        run.log(
            "Matches of {pattern}: {count:,}, in {encounters:,} encounters. "
            "MAX_BETWEEN: {between:g} s. MIN_LASTING: {lasting:g} s.",
            pattern=pattern.text,
            count=len(matches),
            encounters=matches.encounters,
            between=matches.timing.max_between_s,
            lasting=matches.timing.min_lasting_s,
        )
        self.MATCHES.write(run, len(matches))
        self.ENCOUNTER_COUNT.write(run, matches.encounters)
        tables = match_tables(paired, pattern, matches)
        self.OUTPUT.write_parts(run.stage(75, 100), tables, len(matches))
