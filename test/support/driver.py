"""The part of `desktop.py` that runs inside QGIS: waits, a real mouse, and screenshots."""

import faulthandler
import importlib
import json
import os
import subprocess
import sys
import time
import traceback
from contextlib import contextmanager
from pathlib import Path

from qgis.PyQt.QtCore import QCoreApplication, QEvent, QEventLoop, QPoint, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QDockWidget
from qgis.utils import iface


class Desktop:
    """Points are in the coordinates of the widget given with them; the default is its middle."""

    def __init__(self):
        self.iface = iface
        self.window = iface.mainWindow()
        self.errors = []
        """Tracebacks from Qt callbacks, which QGIS would have shown to the user."""

    def pause(self, seconds=0.05):
        loop = QEventLoop()
        QTimer.singleShot(round(seconds * 1000), loop.quit)
        loop.exec()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def wait_until(self, condition, timeout_s=60):
        """Lets QGIS work until `condition()` is true, and returns that value."""
        deadline = time.monotonic() + timeout_s
        while not (value := condition()):
            self.check()
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still false after {timeout_s} s: {condition}")
            self.pause(0.02)
        return value

    def check(self):
        """Raises what went wrong in callbacks since the last check."""
        errors, self.errors = self.errors, []
        if errors:
            raise RuntimeError("\n".join(errors))

    def move(self, widget, point=None):
        if not widget.isVisible():
            raise RuntimeError(f"{widget} is not on the screen.")
        point = widget.rect().center() if point is None else point
        place = widget.mapToGlobal(QPoint(round(point.x()), round(point.y())))
        ratio = widget.devicePixelRatioF()
        self._xdotool("mousemove", round(place.x() * ratio), round(place.y() * ratio))

    def click(self, widget, point=None, button=1, key=None):
        """Buttons 4 and 5 turn the wheel. `key`, such as `ctrl`, is held meanwhile."""
        self.move(widget, point)
        press = ["click", button]
        self._xdotool(*(["keydown", key, *press, "keyup", key] if key else press))

    def type(self, text):
        """Into whatever has the focus. A new line is the Return key."""
        self._xdotool("type", "--", text.replace("\n", "\r"))

    @contextmanager
    def holding(self, widget, point):
        """Keeps the left button down, for `move` to drag."""
        self.move(widget, point)
        self._xdotool("mousedown", 1)
        try:
            yield
        finally:
            self._xdotool("mouseup", 1)

    @contextmanager
    def choosing_file(self, path):
        """Answers the file dialog that opens meanwhile."""

        def answer():
            if (dialog := QApplication.activeModalWidget()) is not None:
                timer.stop()
                dialog.focusWidget().setText(str(path))
                QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

        timer = QTimer(timeout=answer)
        timer.start(200)
        yield
        self.wait_until(lambda: not timer.isActive(), 10)

    def drag(self, widget, start, end):
        with self.holding(widget, start):
            self.move(widget, (start + end) / 2)
            self.move(widget, end)

    def screenshot(self, path, widget=None, whole_screen=False):
        self.wait_until(lambda: not iface.mapCanvas().isDrawing())
        self.pause(0.3)
        self.wait_until(lambda: not iface.mapCanvas().isDrawing())
        screen = self.window.screen()
        picture = screen.grabWindow(0) if whole_screen else (widget or self.window).grab()
        if not picture.save(str(path)):
            raise OSError(f"Cannot write {path}")

    def _xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], check=True)
        self.pause(0.08)


def start(job):
    QTimer.singleShot(0, lambda: _run(**json.loads(job)))


def _run(scenario, arguments, size, answer, timeout_s):
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    faulthandler.enable()
    faulthandler.dump_traceback_later(0.8 * timeout_s, file=os.dup(2))  # says where a run hangs
    desktop = Desktop()
    sys.excepthook = lambda *error: desktop.errors.append(
        "".join(traceback.format_exception(*error))
    )
    try:
        desktop.window.setGeometry(0, 0, *size)
        for panel in desktop.window.findChildren(QDockWidget):
            if panel.objectName() != "Layers":
                panel.hide()
        desktop.pause(0.2)
        module, function = scenario.split(":")
        value = getattr(importlib.import_module(module), function)(desktop, *arguments)
        desktop.check()
        outcome = json.dumps({"value": value})
    except BaseException:
        outcome = json.dumps({"error": traceback.format_exc()})
    Path(answer).write_text(outcome)
    sys.stdout.flush()
    os._exit(0)  # quitting would ask about unsaved edits
