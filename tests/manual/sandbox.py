"""Runs commands as a reader would: in a shell, in a folder that has the examples."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from page import ROOT

SECONDS_FOR_A_COMMAND = 60


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    errors: str

    def __str__(self) -> str:
        return self.output + self.errors


def shell(script: str, folder: Path) -> Run:
    with subprocess.Popen(["bash", "-o", "pipefail", "-c", script], cwd=folder, text=True, start_new_session=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            output, errors = process.communicate(timeout=SECONDS_FOR_A_COMMAND)
        except subprocess.TimeoutExpired:
            return Run(-signal.SIGKILL, "", f"It was stopped after {SECONDS_FOR_A_COMMAND} s.")
        finally:
            # Ctrl-C does not reach another session either.
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        return Run(process.returncode, output, errors)


def scratch_folder(parent: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=parent))
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder
