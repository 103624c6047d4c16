"""The kinds of the results on pairs and on trajectories."""

from __future__ import annotations

from functools import partial

from ...core.language import tr
from ...core.qtc import relations
from ...core.qtc.relations import Calculus
from ..styles.renderers import by_relation, by_role
from .clusters import TREE_ALIASES, TREE_HIDDEN, by_stored_cluster
from .kinds import ResultKind

_ALIASES = {
    "seq": tr("Place in encounter"),
    "relation": tr("Relation"),
    "distance": tr("Distance at start"),
    "episodes": tr("Episodes"),
    **{
        name: tr("Seconds in {relation}", relation=label)
        for calculus in Calculus
        for name, label in zip(relations.time_fields(calculus), relations.labels(calculus))
    },
}
EPISODES = ResultKind("episodes", ("timeline",), partial(by_relation, arrows=False), _ALIASES)
ENCOUNTERS = ResultKind("encounters", ("timeline",), by_relation, _ALIASES)
MATCHES = ResultKind("matches", ("timeline",), by_role)

SIGNATURES, HYPER_SIGNATURES = (
    ResultKind(
        name,
        views=("clusters", "signature", "timeline"),
        renderer=by_stored_cluster,
        aliases={"sig_id": tr("Signature"), "pattern": tr("Most telling pattern"), **TREE_ALIASES},
        hidden=("signature", *TREE_HIDDEN),
    )
    for name in ("signatures", "hyper-signatures")
)
