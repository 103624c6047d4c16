"""Runs a scenario inside the real QGIS desktop, on a virtual screen with a scratch profile.

A scenario is a function of an importable module. It takes a `Desktop` (see `driver.py`) and any
JSON arguments, and may return JSON:

    run_in_desktop("movesig.test.ui.pictures:panel", "out.png", theme="Night Mapping")
"""

import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

_STARTUP = """\
import runpy
runpy.run_path({driver!r})["start"]({job!r})
"""
_SETTINGS = """\
[core]
NewsFeed\\httpsfeedqgisorg\\disabled=true
httpsfeedqgisorg\\disabled=true
[qgis]
checkVersion=false
askToSaveProjectChanges=false
[fonts]
downloadMissingFonts=false
[app]
plugin_installer\\checkOnStart=false
askToSaveMemoryLayers=false
[plugins]
automatically-check-for-updates=false
[UI]
UITheme={theme}
[PythonPlugins]
processing=true
{enabled}
MetaSearch=false
db_manager=false
grassprovider=false
sagaprovider=false
"""


def run_in_desktop(
    scenario,
    *arguments,
    theme="default",
    scale=1,
    size=(1400, 900),
    enabled=True,
    profiles=None,
    environment=None,
    timeout_s=300,
):
    """What the scenario `module:function` returns. If it or QGIS fails, raises RuntimeError.

    `enabled=False` starts without the plugin, `profiles` is a folder to keep the profile in, and
    `environment` overrides variables (None removes one).
    """
    with tempfile.TemporaryDirectory(prefix="movesig-desktop-") as folder:
        scratch = Path(folder)
        profiles = Path(profiles or scratch)
        settings = profiles / "profiles" / "default" / "QGIS" / "QGIS3.ini"
        if not settings.exists():
            settings.parent.mkdir(parents=True)
            settings.write_text(_SETTINGS.format(theme=theme, enabled="movesig=true" * enabled))
        answer, log, startup = (scratch / name for name in ("answer.json", "log", "startup.py"))
        job = {"scenario": scenario, "arguments": arguments, "size": size, "answer": str(answer)}
        job["timeout_s"] = timeout_s
        driver = str(Path(__file__).with_name("driver.py"))
        startup.write_text(_STARTUP.format(driver=driver, job=json.dumps(job)))
        variables = {
            **os.environ,
            "QT_QPA_PLATFORM": "xcb",
            "QT_SCALE_FACTOR": str(scale),
            "QGIS_CUSTOM_CONFIG_PATH": None,
            **(environment or {}),
        }
        screen = f"-screen 0 {round(size[0] * scale)}x{round(size[1] * scale)}x24 -dpi 96"
        command = ["xvfb-run", "-a", "-s", screen, "qgis", "--nologo", "--noversioncheck"]
        command += ["--profiles-path", str(profiles), "--code", str(startup)]
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                env={name: value for name, value in variables.items() if value is not None},
                cwd=scratch,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            try:
                process.wait(timeout_s)
            except subprocess.TimeoutExpired:
                pass
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
                    process.wait()
        outcome = json.loads(answer.read_text()) if answer.exists() else {}
        if "value" not in outcome:
            why = outcome.get("error", f"QGIS ended with {process.returncode} and no answer.")
            raise RuntimeError(f"{why}\n{log.read_text(errors='replace')[-20_000:]}")
        return outcome["value"]
