"""Sorts a result's features by a field or by time, to count each cluster's share."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.clock import SECOND_US, Clock
from ...core.language import tr
from .result import Result

TIME = "t_start"
_MOST_CLASSES = 12
_OF_THE_METHOD = {
    *("fid", "sig_id", "traj_id", "cluster", "cluster_name", "typical", "sampled"),
    *("pattern", "meaning", "t_start", "t_end"),
}
_ROUND_SECONDS = np.array(
    [
        1,
        2,
        5,
        10,
        30,
        *np.multiply(60, [1, 2, 5, 10, 30]),
        *np.multiply(3600, [1, 3, 6, 12, 24, 48]),
    ]
)


class Classes(NamedTuple):
    titles: list[str]
    of_row: np.ndarray
    """An index into `titles`."""


def offered(result: Result) -> list[tuple[str, str]]:
    """Titles and keys. A field of both objects, as `team_k` and `team_l`, also comes as one."""
    names = [n for n in result.titles if n not in _OF_THE_METHOD and any(result.texts[n])]
    both = [name[:-2] for name in names if name.endswith("_k") and f"{name[:-2]}_l" in names]
    return [
        *([(tr("Time"), TIME)] if result.periods_us is not None else []),
        *((tr("Pair") if name == "id" else name, f"{name}_*") for name in both),
        *((result.titles[name], name) for name in names),
    ]


def classify(result: Result, key: str, clock: Clock) -> Classes:
    if key == TIME and result.periods_us is not None:
        return _by_time(result.periods_us[0], clock)
    if key not in result.texts:
        pairs = zip(*(result.texts[key[:-1] + role] for role in "kl"))
        texts = [" – ".join(sorted(map(_tidy, pair))) for pair in pairs]
    elif key in result.numeric and len(set(result.texts[key])) > _MOST_CLASSES:
        return _by_size(result.numbers(key))
    else:
        texts = [_tidy(text) for text in result.texts[key]]
    titles, of_row, sizes = np.unique(texts, return_inverse=True, return_counts=True)
    order = np.argsort(-sizes, kind="stable")
    titles = titles[order].tolist()
    if len(titles) > _MOST_CLASSES + 1:
        titles[_MOST_CLASSES:] = [tr("{count:,} others", count=len(titles) - _MOST_CLASSES)]
    return Classes(titles, np.minimum(np.argsort(order)[of_row], len(titles) - 1))


def _tidy(text: str) -> str:
    return text.removesuffix(".0") or tr("(empty)")


def _by_size(values: np.ndarray) -> Classes:
    known = np.isfinite(values)
    step = _round_step(np.ptp(values[known]))
    starts, of_known = _bins(values[known], step)
    of_row = np.full(len(values), len(starts), np.int64)
    of_row[known] = of_known
    titles = [f"{start:,.10g} – {start + step:,.10g}" for start in starts.tolist()]
    return Classes(titles + [_tidy("")] * (not known.all()), of_row)


def _by_time(start_us: np.ndarray, clock: Clock) -> Classes:
    if clock.numeric:
        return _by_size(clock.values(start_us))
    seconds = start_us // SECOND_US
    if len(steps := _ROUND_SECONDS[np.ptp(seconds) < _MOST_CLASSES * _ROUND_SECONDS]):
        starts, of_row = _bins(seconds, steps[0])
        unit = "D" if steps[0] >= 86_400 else "m" if steps[0] >= 60 else "s"
        times = starts.astype("datetime64[s]").astype(f"datetime64[{unit}]")
    else:
        for unit, step in (
            ("D", 7),
            ("M", 1),
            ("M", 3),
            ("Y", 1),
            ("Y", 2),
            ("Y", 5),
            ("Y", 10),
            ("Y", 100),
        ):
            counted = seconds.astype("datetime64[s]").astype(f"datetime64[{unit}]").view(np.int64)
            starts, of_row = _bins(counted, step)
            if len(starts) <= _MOST_CLASSES:
                break
        times = starts.astype(f"datetime64[{unit}]")
    days, hours = zip(*(str(time).partition("T")[::2] for time in times))
    if len(set(days)) == 1 and all(hours):
        return Classes(list(hours), of_row)
    return Classes([f"{day} {hour}".strip() for day, hour in zip(days, hours)], of_row)


def _round_step(span: float) -> float:
    least = (span or 1) / _MOST_CLASSES
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
    return float(steps[np.argmax(steps >= least)])


def _bins(values: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Where each bin starts, empty ones too, and each value's bin."""
    bins = (values // step).astype(np.int64)
    return np.arange(bins.min(), bins.max() + 1, dtype=np.int64) * step, bins - bins.min()
