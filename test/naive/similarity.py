"""CDTW and its weighted mean, straight from their definitions, for rows on a plane."""

import math
from itertools import combinations, groupby
from statistics import mean, median, pvariance

GRADES = {"easy": 0, "moderate": 0.5, "hard": 1}


def squared_difference(a, b):
    return sum((p - q) ** 2 for p, q in zip(a, b))


def unequal(a, b):
    return float(tuple(a) != tuple(b))


def distance(r, s, cost=squared_difference):
    if not len(r) or not len(s):
        return math.nan
    table = [[math.inf] * (len(s) + 1) for _ in range(len(r) + 1)]
    table[0][0] = 0
    for i, a in enumerate(r):
        for j, b in enumerate(s):
            table[i + 1][j + 1] = cost(a, b) + min(table[i + 1][j], table[i][j + 1], table[i][j])
    return math.sqrt(table[-1][-1] / max(len(r), len(s)))


def frechet(r, s):
    table = [[math.inf] * (len(s) + 1) for _ in range(len(r) + 1)]
    table[0][0] = 0
    for i, a in enumerate(r):
        for j, b in enumerate(s):
            before = min(table[i + 1][j], table[i][j + 1], table[i][j])
            table[i + 1][j + 1] = max(math.dist(a, b), before)
    return table[-1][-1]


def hausdorff(r, s):
    return max(min(math.dist(a, b) for b in two) for one, two in ((r, s), (s, r)) for a in one)


def shape(r, s):
    def centred(points):
        centre = [mean(axis) for axis in zip(*points)]
        return [[p - c for p, c in zip(point, centre)] for point in points]

    return distance(centred(r), centred(s))


ROUTES = {"dtw": distance, "frechet": frechet, "hausdorff": hausdorff, "shape": shape}


def best_stretch(query, s, route="dtw"):
    """The first and last fix of the stretch that fits best, by trying all, and its distance."""

    def cost(at):
        return distance(query, s[at]) ** 2 * max(len(query), len(s[at]))

    def misfit(at):
        offsets = [[q - p for p, q in zip(a, b)] for a, b in zip(query, s[at])]
        return sum(map(pvariance, zip(*offsets)))

    if route == "shape":
        n = min(len(query), len(s))
        at = min((slice(i, i + n) for i in range(len(s) - n + 1)), key=misfit)
    else:
        at = min((slice(i, j + 1) for j in range(len(s)) for i in range(j, -1, -1)), key=cost)
    d = math.sqrt(cost(at) / len(query)) if route == "dtw" else ROUTES[route](query, s[at])
    return at.start, at.stop - 1, d


def backwards(fixes):
    return [{**fix, "t": -fix["t"]} for fix in reversed(fixes)]


def distances(a, b, route="dtw", part=False):
    """Each variable's distance between two lists of fixes, and the times of the stretch of `b`."""
    one, other, found = describe(a), describe(b), {"t_start_b": b[0]["t"], "t_end_b": b[-1]["t"]}
    position = ROUTES[route](one["position"], other["position"])
    if part:
        i, j, position = best_stretch(one["position"], other["position"], route)
        found, i = {"t_start_b": b[i]["t"], "t_end_b": b[j]["t"]}, min(i, len(b) - 2)
        other = describe(b[i : max(j, i + 1) + 1])
    for name in one:
        cost = unequal if name == "cover" else squared_difference
        found[f"d_{name}"] = distance(one[name], other[name], cost)
    return found | {"d_position": position}


def describe(fixes):
    """Each variable's series, for one trajectory of `support.journeys`."""
    steps = list(zip(fixes, fixes[1:]))
    longest = 10 * median(b["t"] - a["t"] for a, b in steps)
    steps = [{key: b[key] - a[key] for key in "txyz"} for a, b in steps]
    steps = [(s, math.hypot(s["x"], s["y"])) for s in steps if s["t"] <= longest]
    winds = [math.radians(fix["wind"]) for fix in fixes if fix["wind"] is not None]
    return {
        "position": [(fix["x"], fix["y"]) for fix in fixes],
        "duration": [(fixes[-1]["t"] - fixes[0]["t"],)],
        "speed": [(run / s["t"],) for s, run in steps],
        "direction": [(s["x"] / run, s["y"] / run) if run else (0, 0) for s, run in steps],
        "slope": [(100 * s["z"] / run,) for s, run in steps if run],
        "length": [(sum(run for _, run in steps),)],
        "wind": [(math.cos(wind), math.sin(wind)) for wind in winds],
        "cover": [(fix["cover"],) for fix in fixes if fix["cover"]],
        "load": [(fix["load"],) for fix in fixes[:1] if fix["load"] is not None],
        "grade": [(GRADES[fix["grade"]],) for fix in fixes[:1] if fix["grade"]],
    }


def similarities(rows, weights):
    """For each two ids, the weighted mean and each variable's distance and similarity."""
    series = {id_: describe(list(fixes)) for id_, fixes in groupby(rows, lambda row: row["id"])}
    found = {pair: {} for pair in combinations(series, 2)}
    names = list(next(iter(series.values())))
    for name in names:
        cost = unequal if name == "cover" else squared_difference
        ds = {(a, b): distance(series[a][name], series[b][name], cost) for a, b in found}
        spread = median(d for d in ds.values() if d > 0)
        for pair, d in ds.items():
            sim = max(0, 1 - d) if name in ("cover", "grade") else spread / (spread + d)
            found[pair] |= {} if math.isnan(d) else {f"d_{name}": d, f"sim_{name}": sim}
    for values in found.values():
        present = {name: weights.get(name, 1) for name in names if f"sim_{name}" in values}
        total = sum(weight * values[f"sim_{name}"] for name, weight in present.items())
        values["similarity"] = total / sum(present.values())
    return found
