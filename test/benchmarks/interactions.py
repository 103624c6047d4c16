"""How well the presets answer, and how little else they depend on, on the shared data."""

from movesig.core.qtc.presets import PRESETS
from movesig.test.benchmarks.timing import row
from movesig.test.support.changes import agreement, answers, denser, with_strangers
from movesig.test.support.data import DATASETS
from movesig.test.support.events import highway_overtakes

RANGES = {"ais": 300, "eth": 2, "students03": 2, "us101": 15, "buffalo": 200}


def main():
    print("Overtakes on US 101:", highway_overtakes())
    row("Data", "Preset", "Matches", "With strangers", "Ten times the rate", "Wide, filtered")
    for name, reach in RANGES.items():
        tracks = DATASETS[name].tracks()
        changed = with_strangers(tracks, 0), denser(tracks)
        for question, preset in PRESETS.items():
            found = answers(tracks, question, reach)
            others = [answers(other, question, reach) for other in changed]
            if preset.is_pass:
                others.append(answers(tracks, question, 10 * reach, within=reach))
            shares = [f"{agreement(found, other):.1%}" for other in others]
            row(name, question, sum(map(len, found.values())), *shares)


if __name__ == "__main__":
    main()
