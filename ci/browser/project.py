"""A folder of scenarios, in which tests run the real program. RETICK_BUILD names its folder, if that is not build/."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RETICK_BUILD", ROOT / "build")).resolve()

POND = """systems = ["water"]
[world]
size = [16, 8, 6]
[[build]]
do = "pour"
box = [[0, 0, 0], [7, 7, 1]]
[[probe]]
name = "volume"
of = "water.volume"
[[probe]]
name = "stone"
of = "voxels"
"""


def pond(ticks: int, *tables: str, name: str = "") -> str:
    """A scenario with 0.016 cubic metres of water and no stone."""
    return (f"name = '{name}'\n" if name else "") + f"ticks = {ticks}\n{POND}" + "".join(tables)


def frame(width: int, height: int, tick: int = 0) -> str:
    return f'[[frame]]\nname = "view"\nticks = [{tick}]\nsize = [{width}, {height}]\n'


def drain(tick: int) -> str:
    return f'[[input]]\ntick = {tick}\ndo = "drain"\nbox = [[0, 0, 0], [7, 7, 5]]\n'


class Project:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def write(self, **scenarios: str) -> None:
        (self.folder / "scenarios").mkdir(exist_ok=True)
        for name, text in scenarios.items():
            (self.folder / "scenarios" / f"{name}.toml").write_text(text)

    def shell(self, line: str, status: int = 0) -> None:
        run = subprocess.run(line, shell=True, cwd=self.folder, capture_output=True, text=True,
                             env=os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"})
        assert run.returncode == status, f"{line} ended with {run.returncode}:\n{run.stdout}{run.stderr}"

    def report(self, name: str, line: str, status: int = 1) -> Path:
        """The page that a command writes, moved away from its folder so that it must be whole by itself."""
        self.shell(f"{line} --out out/{name}", status)
        return Path(shutil.move(self.folder / "out" / name / "report.html", self.folder / f"{name}.html"))
