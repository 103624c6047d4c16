from __future__ import annotations

from qgis.core import QgsProcessingParameterDefinition

from ...core.language import tr
from ...core.qtc.matches import Timing, find_matches
from ...core.qtc.patterns import parse_pattern
from ...core.qtc.presets import PRESETS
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
        "Finds events between two objects. Each is reported once, and id_k is the object in the "
        "first role, such as the overtaker. Set the range to the greatest distance that matters; "
        "a pass counts by its closest approach.\n\n"
        "An event is a sequence of relations of the Qualitative Trajectory Calculus (Van de Weghe "
        "2004). A preset also tests that what its name says happened:\n{presets}\n\n"
        "Or type a sequence. In a relation, the first symbol says whether k moves toward l (-), "
        "away (+) or neither (0), and the second says the same of l. Two more, for left (-) and "
        "right (+), make it QTC_C. ? is any symbol and [-0] either of two. ... allows other "
        "episodes in between, and ! asks for an episode that lasts.\n\n"
        "No match spans a gap. fix_gap is the time between fixes around the closest approach: "
        "where it is long, that approach is interpolated and not observed. Distances are ground "
        "metres, or the layer's unit if it has no CRS.",
        presets="\n".join(f"{name}:  {preset.sequence}" for name, preset in PRESETS.items()),
    )
    NEEDS = ("shapely",)

    PATTERN = Text(
        "PATTERN",
        tr("Event to find"),
        "overtake",
        help=tr(
            "One of: {names}. Or a sequence such as (- +) ... (+ -), which is matched in the "
            "calculus that it is written in.",
            names=", ".join(PRESETS),
        ),
    )
    MAX_BETWEEN = Seconds(
        "MAX_BETWEEN",
        tr("Longest time that ... may skip (0 = automatic)"),
        Timing.max_between_s,
        advanced=True,
        help=tr(
            "Automatic is 100 times as long as the faster of the two needs to reach the other."
        ),
    )
    MIN_LASTING = Seconds(
        "MIN_LASTING",
        tr("Shortest episode marked ! (0 = automatic)"),
        Timing.min_lasting_s,
        advanced=True,
        help=tr("Automatic is as long as the faster of the two needs to reach the other."),
    )
    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Events"),
        MULTI_LINES,
        help=tr("The paths of k and of l during each match, with their closest approach."),
    )
    MATCHES = Total("MATCHES", tr("Matches"))
    ENCOUNTER_COUNT = Total("ENCOUNTER_COUNT", tr("Encounters searched"))
    PARAMETERS = (PAIRS, PATTERN, MAX_BETWEEN, MIN_LASTING, OUTPUT, MATCHES, ENCOUNTER_COUNT)

    def answer(self, run: Run, output: QgsProcessingParameterDefinition) -> str:
        text = self.PATTERN.read(run)
        return text[:1].upper() + text[1:]

    def compute(self, run: Run) -> None:
        pattern = parse_pattern(self.PATTERN.read(run))
        timing = Timing(self.MAX_BETWEEN.read(run), self.MIN_LASTING.read(run))
        paired, pairing = read_pairs(run.stage(0, 40), PAIRS)
        matches = find_matches(pairing, pattern, timing, run.stage(40, 75).progress)
        run.log(
            "Matches of {pattern}: {count:,}, in {encounters:,} encounters.",
            pattern=pattern.text,
            count=len(matches),
            encounters=matches.encounters,
        )
        self.MATCHES.write(run, len(matches))
        self.ENCOUNTER_COUNT.write(run, matches.encounters)
        tables = match_tables(paired, pattern, matches)
        self.OUTPUT.write_parts(run.stage(75, 100), tables, len(matches))
