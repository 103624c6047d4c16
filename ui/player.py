"""Plays the selection: its objects move on the map, and a cursor along the plots."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsGeometry, QgsRectangle
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QElapsedTimer, Qt, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QHBoxLayout, QSlider, QWidget

from ..core.errors import InputError
from ..core.language import tr
from .canvas.marks import Marks
from .canvas.trails import mark_trails
from .model.cast import Cast
from .model.movement import Movement
from .model.panel_model import PanelModel
from .widgets import theme_icon, tool_button

_PLAYING_MS = 8_000
"""However long the selection lasts. The slider counts these."""
_FRAME_MS = 33


class Player(QWidget):
    failed = pyqtSignal(str)

    def __init__(self, model: PanelModel, canvas: QgsMapCanvas) -> None:
        super().__init__()
        self._model, self._canvas = model, canvas
        self._extents: tuple[QgsRectangle, ...] = ()
        """Of the map, before and after playing has zoomed it."""
        self.marks = Marks(canvas)
        self.marks.setZValue(self.marks.zValue() + 1)
        self._playing: tuple[Movement, Cast] | None = None
        self._waiting = False
        """For the points to be read."""
        tip = tr("Play the selection on the map")
        self.play = tool_button("temporal_navigation/forward", tip, self._toggle, tr("Play"))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _PLAYING_MS)
        self.slider.setSingleStep(_PLAYING_MS // 100)
        self.slider.setPageStep(_PLAYING_MS // 10)
        self.end = tool_button("mTaskCancel", tr("Stop playing"), self.stop)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in self.play, self.slider, self.end:
            layout.addWidget(part)
        self._timer, self._clock = QTimer(self), QElapsedTimer()
        self._timer.timeout.connect(self._advance)
        self.slider.valueChanged.connect(self._show)
        self.slider.sliderPressed.connect(self._pause)
        for signal in model.result_changed, model.selection_changed, model.cut_changed:
            signal.connect(self.stop)
        model.movement.changed.connect(self._on_movement)
        self.stop()

    def stop(self) -> None:
        was, self._playing, self._waiting = self._playing, None, False
        self._pause()
        self.slider.setValue(0)
        self.marks.clear()
        self.play.setEnabled(len(self._model.selection) > 0)
        if was:
            self._model.played.emit(None)
            before, zoomed = self._extents
            if before != zoomed == self._canvas.extent():
                self._canvas.setExtent(before)
                self._canvas.refresh()

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._pause()
        elif self._playing or self._prepare():
            self._clock.start()
            self._timer.start(_FRAME_MS)
            self._label(tr("Pause"), "pause")

    def _prepare(self) -> bool:
        model, result = self._model, self._model.result
        try:
            movement = result and model.movement.get(result.header)
            self._waiting = movement is None
            if not (result and movement):
                return False
            cast = Cast.of(model, result, movement, model.selection)
        except InputError as error:
            self._waiting = False
            self.failed.emit(str(error))
            return False
        if not len(cast.objects):
            self.failed.emit(tr("The layer no longer says which objects take part."))
            return False
        self._playing = movement, cast
        paths = movement.paths(cast.objects, cast.start_us, cast.end_us)
        before = self._canvas.extent()
        self.marks.bring_into_view(movement.layer.crs, QgsGeometry.collectGeometry(paths))
        self._extents = before, self._canvas.extent()
        self._show()
        return True

    def _pause(self) -> None:
        self._timer.stop()
        self._label(tr("Play"), "forward")

    def _label(self, text: str, icon: str) -> None:
        self.play.setText(text)
        self.play.setIcon(theme_icon(f"temporal_navigation/{icon}"))
        for part in self.slider, self.end:
            part.setEnabled(self._playing is not None)

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + self._clock.restart())
        if self.slider.value() == _PLAYING_MS:
            self.stop()

    def _show(self) -> None:
        if self._playing is None:
            return
        movement, cast = self._playing
        start_us, end_us = cast.period_us
        time_us = start_us + (end_us - start_us) * self.slider.value() // _PLAYING_MS
        caption = self._model.rounded_time_text(time_us, end_us - start_us)
        mark_trails(self.marks, movement, cast, time_us, caption)
        self._model.played.emit(time_us)

    def _on_movement(self) -> None:
        if self._waiting:
            self._toggle()
        else:
            self.stop()

    def hideEvent(self, event: Any) -> None:
        super().hideEvent(event)
        self.stop()
