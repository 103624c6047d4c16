"""The comparison of S, ST, STIC and STIEC as a table."""

from __future__ import annotations

import numpy as np

from ...core.fuzzy.evaluation import Contexts
from ..writing.table import Table, integers, reals, texts


def contexts_table(contexts: Contexts) -> Table:
    levels = contexts.levels
    models, surveys = [level.training.model for level in levels], [level.survey for level in levels]
    accuracies = [level.training.accuracy for level in levels]
    quartiles = np.array([survey.quartiles for survey in surveys]).T
    return Table(
        [
            texts("dimensions", [level.dimensions.value for level in levels]),
            texts("variables", [", ".join(v.name for v in model.variables) for model in models]),
            integers("pairs", [len(survey.scores) for survey in surveys]),
            reals("mean", [survey.scores.mean() for survey in surveys]),
            reals("sd", [survey.deviation for survey in surveys]),
            *map(reals, ("minimum", "q1", "median", "q3", "maximum"), quartiles),
            integers("rules", [model.candidate.rules for model in models]),
            reals("rmse", [model.candidate.test_rmse for model in models]),
            reals("accuracy", [found.in_context if found else np.nan for found in accuracies]),
            reals("anova_f", np.full(len(levels), contexts.f)),
            reals("anova_p", np.full(len(levels), contexts.p)),
        ]
    )
