"""Renders a template in `resources/templates` as one page that needs no network."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import Any

from qgis.core import QgsProcessingParameterDefinition

from ...core.language import tr
from .. import palette
from ..reading.layers import input_layer, layer_name
from ..resources import RESOURCES
from ..run import Run

Figure = dict[str, Any]
"""A plotly figure as plain data, `{"data": [...], "layout": {...}}`; arrays may be NumPy's."""


def plain(text: object) -> str:
    """Users' text for a figure, where plotly would read tags and `%{...}`."""
    return html.escape(str(text), quote=False).replace("%", "&#37;")


def render(template: str, run: Run, resolved: dict[str, object], **content: Any) -> str:
    """The page. `resolved` holds the values chosen for automatic parameters, by name."""
    return page(template, _settings(run, resolved), **content)


def page(template: str, settings: Sequence[tuple[str, str, object]], **content: Any) -> str:
    import jinja2
    from plotly.offline import get_plotlyjs

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"default": lambda array: array.tolist()}
    environment.globals.update(tr=tr, palette=palette)
    return environment.get_template(template).render(
        plotly_js=get_plotlyjs(), settings=settings, **content
    )


def _settings(run: Run, resolved: dict[str, object]) -> list[tuple[str, str, object]]:
    """Label, name and value of each parameter that has a value."""
    rows = []
    for definition in run.algorithm.parameterDefinitions():
        name = definition.name()
        value = resolved[name] if name in resolved else _shown_value(run, definition)
        if value not in (None, ""):
            rows.append((definition.description(), name, value))
    return rows


def _shown_value(run: Run, definition: QgsProcessingParameterDefinition) -> object:
    """Layers and files go by name, as their addresses may hold passwords."""
    algorithm, arguments = run.algorithm, (run.parameters, definition.name(), run.context)
    kind = definition.type()
    if definition.isDestination():
        return None
    if kind == "source":
        layer = input_layer(run, definition.name())
        return None if layer is None else layer_name(layer)
    if isinstance(given := run.parameters.get(definition.name()), list):
        return ", ".join(map(str, given))
    value = algorithm.parameterAsString(*arguments)
    return value.replace("\\", "/").rpartition("/")[2] if kind == "file" else value
