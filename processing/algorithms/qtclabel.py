from __future__ import annotations

from ...core.language import tr
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.base import Total
from ..parameters.outputs import LINES, MULTI_LINES, LayerOutput
from ..parameters.pairs import PAIRS
from ..results.episodes import encounter_tables, episode_tables
from ..run import Run
from .pairing import read_pairs


class QtcLabel(MovementAlgorithm):
    ID = "qtclabel"
    TITLE = tr("Label relative movement (QTC)")
    GROUP = Toolbox.INTERACTIONS
    SUMMARY = tr("Says, for each pair of objects and each moment, who approaches and who leaves.")
    HELP = tr(
        "Labels each pair of objects, k and l, with the Qualitative Trajectory Calculus (Van de "
        "Weghe 2004). The first symbol says whether k moves toward l (-), away (+) or neither "
        "(0); the second says the same of l. So (- +) is k following l. QTC_C adds whether each "
        "moves to the left (-) or right (+) of the line to the other.\n\n"
        "Positions are linear between fixes, and unknown within a gap. The time in one relation "
        "is an episode, and an unbroken run of episodes is an encounter. Where a symbol jumps "
        "between - and +, an episode of no duration passes through 0.\n\n"
        "Distances are ground metres, or the layer's unit if it has no CRS; durations are "
        "seconds."
    )
    NEEDS = ("shapely",)

    OUTPUT = LayerOutput(
        "OUTPUT",
        tr("Who approaches whom"),
        LINES,
        help=tr("A line from k to l at the start of each episode, with its relation in words."),
    )
    ENCOUNTERS = LayerOutput(
        "ENCOUNTERS",
        tr("Encounters"),
        MULTI_LINES,
        help=tr(
            "Both paths of each encounter, with its closest approach and the seconds spent in "
            "each relation: time_mp is (- +), time_zz is (0 0)."
        ),
    )
    EPISODE_COUNT = Total("EPISODE_COUNT", tr("Episodes"))
    ENCOUNTER_COUNT = Total("ENCOUNTER_COUNT", tr("Encounters"))
    PARAMETERS = (PAIRS, OUTPUT, ENCOUNTERS, EPISODE_COUNT, ENCOUNTER_COUNT)

    def compute(self, run: Run) -> None:
        paired, pairing = read_pairs(run.stage(0, 20), PAIRS)
        encounters = pairing.encounters(run.stage(20, 30).progress)
        episodes = len(encounters.episodes)
        run.log("Encounters: {count:,}. Episodes: {all:,}.", count=len(encounters), all=episodes)
        self.EPISODE_COUNT.write(run, episodes)
        self.ENCOUNTER_COUNT.write(run, len(encounters))
        self.OUTPUT.write_parts(run.stage(30, 85), episode_tables(paired, encounters), episodes)
        if self.ENCOUNTERS.is_set(run):
            tables = encounter_tables(paired, encounters)
            self.ENCOUNTERS.write_parts(run.stage(85, 100), tables, len(encounters))
