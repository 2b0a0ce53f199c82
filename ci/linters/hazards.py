"""Finds what could make two machines disagree: hazards.py FILE..., with paths from the checkout's root.

Comments and strings do not count. A trailing `// hazard-ok: REASON` excuses its line.
"""

import re
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

from hazard_rules import rules_for

# Includes, names and numbers are matched only so that a quote inside or after them does not open a literal.
TOKEN = re.compile(
    r"""(?P<comment> //(?:\\\n|[^\n])* | /\*.*?\*/ )
      | \#[ \t]*include[ \t]*(?:"[^"\n]*"|<[^>\n]*>)
      | (?P<text> (?:u8|[uUL])?R"(?P<fence>[^\s()\\]*)\(.*?\)(?P=fence)"
                | "(?:\\.|[^"\\\n])*"
                | '(?:\\.|[^'\\\n])*' )
      | \d(?:'?\w)* | \w+""",
    re.VERBOSE | re.DOTALL,
)
EXCUSE = re.compile(r"//.*\bhazard-ok:\s*\S")


class Finding(NamedTuple):
    line: int
    rule: str
    message: str


def split_source(source: str) -> tuple[list[str], set[int]]:
    """The lines with comments and strings blanked out, and the numbers of the excused lines."""
    excused = set()

    def blank(token: re.Match[str]) -> str:
        if token["comment"] and EXCUSE.match(token[0]):
            excused.add(source.count("\n", 0, token.start()) + 1)
        return re.sub(r"[^\n]", " ", token[0]) if token["comment"] or token["text"] else token[0]

    return TOKEN.sub(blank, source).split("\n"), excused


def find_hazards(path: str, source: str) -> Iterator[Finding]:
    rules = [(rule, re.compile(rule.pattern)) for rule in rules_for(path)]
    if not rules:
        return
    lines, excused = split_source(source)
    for number, line in enumerate(lines, start=1):
        found = [
            Finding(number, rule.name, f"`{match[0].strip()}`: {rule.advice}")
            for rule, pattern in rules
            if (match := pattern.search(line))
        ]
        if number not in excused:
            yield from found
        elif not found:
            yield Finding(number, "idle-excuse", "there is no hazard on this line; remove its hazard-ok")


def main(paths: list[str]) -> int:
    reports = [
        f"{path}:{finding.line}: error: {finding.message} [{finding.rule}]"
        for path in paths
        for finding in find_hazards(path, Path(path).read_text(encoding="utf-8", errors="replace"))
    ]
    if reports:
        print(*reports, "If a line cannot affect any result, end it with `// hazard-ok: REASON`.", sep="\n")
    return 1 if reports else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
