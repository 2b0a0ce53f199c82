#!/usr/bin/env python3
"""Times two builds of retick on the same scenarios and the same Vulkan driver, and prints a Markdown table.

The two take turns, and the best round of each counts. A missed target is a result and not an error.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

TARGET = 2.5
FIRST_TICK = 280
EXTRA_FRAMES = 8


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float


class Build:
    """One program, with its own copy of the scenarios, its own goldens and its own cache of shaders."""

    def __init__(self, program: Path, scenarios: Path, folder: Path) -> None:
        self.program = program.resolve()
        self.folder = folder
        shutil.copytree(scenarios, folder / "scenarios")

    def run(self, line: str) -> Cost:
        """Status 1 is let pass, as another release's scenario may expect what this one's rules do not give."""
        environment = dict(os.environ, MESA_SHADER_CACHE_DIR=str(self.folder / "shaders"))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.monotonic()
        done = subprocess.run([self.program, *line.split()], cwd=self.folder, env=environment, capture_output=True,
                              text=True, check=False)
        wall_s = time.monotonic() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode != 0:
            print(f"{self.program} {line}: exit status {done.returncode}\n{done.stdout[-2000:]}{done.stderr[-2000:]}",
                  file=sys.stderr)
        if done.returncode not in (0, 1):
            sys.exit(1)
        return Cost(wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)

    def prepare_frames(self) -> None:
        last = FIRST_TICK + EXTRA_FRAMES + 1
        self.run(f"run scenarios/glade.toml --ticks {last} --keyframes {FIRST_TICK} --record glade.rtk")
        self.render(step=1)

    def render(self, step: int) -> Cost:
        shutil.rmtree(self.folder / "frames", ignore_errors=True)
        ticks = f"{FIRST_TICK}:{FIRST_TICK + EXTRA_FRAMES + 1}:{step}"
        return self.run(f"render glade.rtk --ticks {ticks} --size 640x360 --quality golden --out frames")

    def frame(self) -> Cost:
        """What one more frame adds to a render of the same ticks, with its presenters and its PNG file."""
        every, ends = self.render(step=1), self.render(step=EXTRA_FRAMES + 1)
        return Cost((every.wall_s - ends.wall_s) / EXTRA_FRAMES, (every.cpu_s - ends.cpu_s) / EXTRA_FRAMES)

    def prepare_check(self) -> None:
        self.run("check --update")

    def cold_check(self) -> Cost:
        shutil.rmtree(self.folder / "shaders", ignore_errors=True)
        return self.run("check")

    def check_without_frames(self) -> Cost:
        return self.run("check --no-frames")


def compare(name: str, builds: list[Build], measure: Callable[[Build], Cost], rounds: int, target: float) -> None:
    turns = [[measure(build) for build in builds] for _ in range(rounds)]
    old, new = (min(costs) for costs in zip(*turns))
    ratio = old.wall_s / new.wall_s
    goal = f"at least {target}×" + ("" if ratio >= target else "; **missed**") if target else ""
    cells = [f"{cost.wall_s:.3g} s ({cost.cpu_s:.3g} CPU-s)" for cost in (old, new)]
    print(f"| {name} | {cells[0]} | {cells[1]} | {ratio:.2f}× | {goal} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of the older release, with its scenarios/ and build/retick")
    parser.add_argument("--new", type=Path, default=Path("build/retick"), help="the program to hold against it")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--only", choices=["frames", "check"])
    arguments = parser.parse_args()
    programs = {"old": arguments.checkout / "build" / "retick", "new": arguments.new}
    for path in (*programs.values(), arguments.checkout / "scenarios" / "glade.toml"):
        if not path.is_file():
            parser.error(f"there is no file {path}")
    if arguments.rounds < 1:
        parser.error("--rounds is at least 1")

    with tempfile.TemporaryDirectory() as scratch:
        builds = [Build(program, arguments.checkout / "scenarios", Path(scratch) / name)
                  for name, program in programs.items()]
        print("| Measure | Old | New | Times as fast | Target |\n|---|---|---|---|---|")
        if arguments.only != "check":
            for build in builds:
                build.prepare_frames()
            compare("A frame of the glade at 640×360, shaders warm", builds, Build.frame, arguments.rounds, TARGET)
        if arguments.only != "frames":
            for build in builds:
                build.prepare_check()
            compare("`check` with a cold shader cache", builds, Build.cold_check, arguments.rounds, TARGET)
            compare("The same without frames", builds, Build.check_without_frames, arguments.rounds, 0)


if __name__ == "__main__":
    main()
