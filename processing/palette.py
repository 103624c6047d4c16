"""The colours that maps, reports and the panel share.

They come from the colour-blind-safe sets of Okabe and Ito and of Paul Tol, picked to show on
light and dark backgrounds.
"""

from __future__ import annotations

OUTLIER = "#999999"
SERIES = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#56B4E9",
    "#999933",
    "#AA4499",
    "#DDCC77",
    "#882255",
)
RAMP = ("#3A4254", "#38679E", "#1F97AE", "#3FBD92", "#A5DB55", "#FFEE70")
"""From nothing to most. Only the filled cells of a signature are bright, so they stand out."""
INFEASIBLE = "#171A21"
ROLES = ("#D55E00", "#0072B2")
"""Of k and of l."""

_RELATIONS = {
    "- -": "#0072B2",
    "- 0": "#56B4E9",
    "0 -": "#44AA99",
    "0 0": "#999999",
    "- +": "#117733",
    "+ -": "#AA4499",
    "+ 0": "#E69F00",
    "0 +": "#DDCC77",
    "+ +": "#D55E00",
}


def cluster_colour(cluster: int) -> str:
    return SERIES[(cluster - 1) % len(SERIES)] if cluster else OUTLIER


def relation_colour(relation: str) -> str:
    """Cool for closing in, warm for parting. QTC_C takes the colour of its first two symbols."""
    return _RELATIONS[relation[1:4]]
