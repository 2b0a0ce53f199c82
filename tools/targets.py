"""targets.py PATTERN runs the benchmarks that match, from the checkout's root, and prints a Markdown table.

The table sets each figure of targets.toml beside its target. Every counter goes to standard error as it is measured.
A missed target is a result and not an error: the exit status is 1 only when a benchmark could not give its figure.
"""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

PROGRAMS = [Path("build") / f"{library}_bench" for library in ("sim", "render", "harness")]
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
# The keys of a result that say how it was run.
NOT_COUNTERS = {"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations",
                "real_time", "cpu_time"}

Counters = dict[str, float]


class Target(NamedTuple):
    measure: str
    benchmark: str
    counter: str
    unit: str = "×"
    scale: float = 1
    at_most: float | None = None
    at_least: float | None = None
    aim: bool = False

    def is_of(self, name: str) -> bool:
        """A benchmark's full name goes on to say how it is run."""
        return f"{name}/".startswith(f"{self.benchmark}/")

    def text(self, value: float) -> str:
        number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return number + ("" if self.unit in ("×", "") else " ") + self.unit

    def row(self, counters: Counters) -> str:
        value = counters[self.counter] * self.scale
        goal = ""
        for words, bound, sign in ("at most", self.at_most, 1), ("at least", self.at_least, -1):
            if bound is not None:
                goal = f"{'aim: ' if self.aim else ''}{words} {self.text(bound)}"
                if sign * (value - bound) > 0:
                    goal += f"; **missed** by {max(1, round(abs(value / bound - 1) * 100))} %"
        return f"| {self.measure} | {self.text(value)} | {goal} | `{self.benchmark}` |"


def read_targets() -> list[Target]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return [Target(**entry) for entry in tomllib.loads(text)["target"]]


def list_benchmarks() -> dict[str, Path]:
    """Each full name, and the program that has it."""
    return {name: program for program in PROGRAMS
            for name in subprocess.check_output([program, "--benchmark_list_tests"], text=True).split()}


def counters_of(report: str) -> Counters:
    """Raises ValueError for a benchmark that gave up."""
    result = json.loads(report)["benchmarks"][0]
    if result.get("error_occurred"):
        raise ValueError(result["error_message"])
    counters = {key: value for key, value in result.items() if type(value) in (int, float) and key not in NOT_COUNTERS}
    unit_s = SECONDS[result["time_unit"]]
    return counters | {"real_s": result["real_time"] * unit_s, "cpu_s": result["cpu_time"] * unit_s}


def run(program: Path, name: str) -> Counters:
    """Each benchmark has a process of its own, so that its peak of memory is its own."""
    done = subprocess.run([program, f"--benchmark_filter=^{name}$", "--benchmark_format=json"], capture_output=True,
                          text=True, check=False)
    if done.returncode != 0:
        raise ValueError(done.stderr.strip() or f"exit status {done.returncode}")
    return counters_of(done.stdout)


def main(pattern: str) -> int:
    try:
        chosen = {name: program for name, program in list_benchmarks().items() if re.search(pattern, name)}
    except re.error as error:
        print(f"benchmarks: {pattern} is not a regular expression: {error}", file=sys.stderr)
        return 2
    if not chosen:
        print(f"benchmarks: none matches {pattern}", file=sys.stderr)
        return 2
    results = {}
    for name, program in chosen.items():
        try:
            results[name] = run(program, name)
            print(name, *(f"{key}={value:.4g}" for key, value in results[name].items()), file=sys.stderr)
        except ValueError as error:
            print(f"{name} failed: {error}", file=sys.stderr)
    print("| Measure | Result | Target | Benchmark |\n|---|---|---|---|")
    for target in read_targets():
        for name, counters in results.items():
            if target.is_of(name):
                print(target.row(counters))
    return 0 if len(results) == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
