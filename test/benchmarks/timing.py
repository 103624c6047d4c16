"""Side-by-side timing, reported as rows of the table in docs/performance.md."""

import time


def race(contenders, rounds=3):
    """Each named function's best time in seconds, and its result. Turns alternate."""
    seconds, results = {}, {}
    for _ in range(rounds):
        for name, work in contenders.items():
            start = time.perf_counter()
            results[name] = work()
            seconds[name] = min(seconds.get(name, float("inf")), time.perf_counter() - start)
    return seconds, results


def row(*cells):
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)
