"""From the ZIP to a first dendrogram, in a QGIS that has neither the plugin nor its packages.

This runs without the checkout, and so imports nothing from it.
"""

import time

import pyplugin_installer
from qgis.PyQt.QtWidgets import QAction, QApplication, QDockWidget, QPushButton


def install_and_run(desktop, zip_path):
    """What the plugin asked before it downloaded anything, the leaves drawn, and the seconds."""
    start, window, bar = time.monotonic(), desktop.window, desktop.iface.messageBar()
    pyplugin_installer.instance().installFromZipFile(zip_path)
    toggle = window.findChild(QAction, "MovesigToggle")
    desktop.pause(0.3)
    desktop.click(desktop.iface.pluginToolBar().widgetForAction(toggle))
    question = None
    if window.findChild(QDockWidget, "MovesigDock") is None:
        question = bar.currentItem().text()
        desktop.click(bar.currentItem().findChild(QPushButton))
    panel = desktop.wait_until(lambda: window.findChild(QDockWidget, "MovesigDock"), 240)
    for button in panel.welcome.samples, panel.welcome.questions["sesicluster"]:
        desktop.pause(0.5)
        desktop.click(button)
    (dialog,) = desktop.wait_until(
        lambda: [each for each in QApplication.topLevelWidgets() if hasattr(each, "runButton")]
    )
    dialog.move(0, 0)
    desktop.pause(0.5)
    desktop.click(dialog.runButton())
    desktop.wait_until(lambda: panel.model.result and panel.explorer.clusters.cards.isVisible())
    return question, len(panel.model.labels), time.monotonic() - start
