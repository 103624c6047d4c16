"""What notebooks and scripts need, in one place. `docs/api.md` shows it in use."""

from .association.network import AssociationRule, associate
from .clustering.clusters import cluster
from .encounters.table import find_encounters
from .errors import MovesigError
from .fixes import build_tracks
from .fuzzy.modelfile import dump_model, parse_model
from .fuzzy.splits import Ratings
from .fuzzy.training import Search, train
from .groups.table import find_groups
from .inspection import inspect_tracks
from .qtc.matches import Timing, find_matches
from .qtc.pairing import pair_up
from .qtc.patterns import parse_pattern
from .qtc.relations import Calculus, labels
from .qtc.rule import PairRule
from .sesi.automatic_window import automatic_window_s
from .sesi.clustered import cluster_signatures, sort_into
from .sesi.comparison import compare as compare_signatures
from .sesi.hyper import group
from .sesi.rule import Measure, Metric, Roles, SignatureRule
from .sesi.signatures import sign
from .similarity.clustered import cluster_trajectories
from .similarity.comparison import compare as compare_trajectories
from .similarity.neighbours import find_neighbours
from .similarity.query import Query
from .similarity.scoring import similarity_matrix
from .similarity.variables import Context, Dimensions, Match, Route, Sampling
from .similarity.weighting import Guidance, weighted_cdtw
from .trips import Splitting

__all__ = [
    "AssociationRule",
    "Calculus",
    "Context",
    "Dimensions",
    "Guidance",
    "Match",
    "Measure",
    "Metric",
    "MovesigError",
    "PairRule",
    "Query",
    "Ratings",
    "Roles",
    "Route",
    "Sampling",
    "Search",
    "SignatureRule",
    "Splitting",
    "Timing",
    "associate",
    "automatic_window_s",
    "build_tracks",
    "cluster",
    "cluster_signatures",
    "cluster_trajectories",
    "compare_signatures",
    "compare_trajectories",
    "dump_model",
    "find_encounters",
    "find_groups",
    "find_matches",
    "find_neighbours",
    "group",
    "inspect_tracks",
    "labels",
    "pair_up",
    "parse_model",
    "parse_pattern",
    "sign",
    "similarity_matrix",
    "sort_into",
    "train",
    "weighted_cdtw",
]
