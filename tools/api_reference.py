#!/usr/bin/env python3
"""Writes docs/api.md from the public headers. With --check it writes nothing, and fails if that page is out of date.

Either way it fails when a public declaration has no comment. It reads C++ only as far as our formatted headers need.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# In the order of the page. A header goes under the first prefix that it has.
SECTIONS = {
    "harness/": "The program",
    "sim/engine/schedule/": "Systems and modules",
    "sim/engine/state/": "Fields",
    "sim/engine/data/": "Values and parameters",
    "sim/engine/math/": "Numbers",
    "sim/engine/": "Errors",
    "sim/space/": "The contract",
    "sim/systems/": "The built-in systems",
    "render/": "Presenters and scenes",
}
INTRODUCTION = """# API reference

All that `<retick.hpp>` declares. Begin with [Writing a system](writing-a-system.md) and [Modules](modules.md). Include
only `<retick.hpp>`, as the headers that are named here may move. Systems, the contract and the scene are in
namespaces within `retick`, so `using namespace retick;` leaves names such as `Body`, `Ray` and `Scene` to you.

`tools/api_reference.py` writes this page from the headers' comments, so change those and run it.
"""

TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|^\#(?:[^\n\\]|\\.)*|"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)+'|\w+|\s+|.""",
                   re.DOTALL | re.MULTILINE)
TEMPLATE = r"(?:template <.*>\s+(?:requires .*\s+)?)?"
SCOPE = re.compile(TEMPLATE + r"(?P<kind>namespace|class|struct)\b[^(=]*$")
ACCESS = re.compile(r"(public|protected|private):$")
# They say nothing to a user.
LEFT_OUT = re.compile(TEMPLATE + r"(static_assert|friend (class|struct) |(class|struct) \w+;|(virtual )?~)"
                      r"|.*= delete;$", re.DOTALL)
# Their meaning is that of the language, or of what they override or implement.
SPEAK_FOR_THEMSELVES = re.compile(r"\boperator\b(?!\(\)|\[\])|= default;$|\boverride\b|\bvoid columns\(|^namespace ")


@dataclass
class Declaration:
    """`text` has no body. That of a namespace or a class ends before its brace, and `members` is then a list."""

    text: str
    line: int
    indent: int
    comments: list[str] = field(default_factory=list)
    remark: str = ""
    members: "list[Declaration] | None" = None

    def name(self) -> str:
        """Of a function, and otherwise empty."""
        call = re.search(r"(\w+)\(", self.text)
        is_variable = call and re.search(r"std::(function|conditional_t)|\w( = |\{)",
                                         re.sub(TEMPLATE, "", self.text[:call.start()], count=1))
        return call[1] if call and self.members is None and not is_variable else ""


class Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(TOKEN.finditer(text))
        self.next = 0

    def take(self) -> str:
        self.next += 1
        return self.tokens[self.next - 1][0]

    def following(self) -> str:
        """The next token that is not space."""
        return next((token[0] for token in self.tokens[self.next:self.next + 2] if not token[0].isspace()), "")

    def bracketed(self, opening: str) -> str:
        """Takes all up to the bracket that closes one which was just taken."""
        text = opening
        while (token := self.take()) not in (")", "}"):
            text += self.bracketed(token) if token in ("(", "{") else token
        return text + token

    def declaration(self) -> Declaration:
        start = self.tokens[self.next].start()
        found = Declaration("", self.text.count("\n", 0, start) + 1, start - self.text.rfind("\n", 0, start) - 1)
        while not found.text.endswith(";") and not ACCESS.match(found.text):
            token = self.take()
            if token == "{" and (scope := SCOPE.match(found.text)):
                found.members = self.scope(is_public=scope["kind"] != "class")
                break
            if token == "{":
                token = self.bracketed(token)
                if self.following() not in set(";,({.*/+-<>|&?:"):  # So it was a body.
                    found.text = re.split(r"(?<=[)t])\s+: ", found.text)[0].rstrip()
                    token = ";"
            found.text += self.bracketed(token) if token == "(" else token
        if self.following().startswith("///<") and "\n" not in self.tokens[self.next][0]:
            self.take()
            found.remark = self.take()
        return found

    def scope(self, is_public: bool = True) -> list[Declaration]:
        """The public declarations up to the closing brace, or to the end."""
        members: list[Declaration] = []
        comments: list[str] = []
        while self.next < len(self.tokens):
            token = self.tokens[self.next][0]
            if token.isspace() or token == ";" or token.startswith(("//", "/*", "#")):
                self.take()
                if token.startswith("///"):
                    comments.append(token)
                elif token.startswith("#define") and comments:
                    members.append(Declaration(token[:token.find(")") + 1], 0, 0, comments))
                    comments = []
                continue
            if token == "}":
                self.take()
                break
            found = self.declaration()
            found.comments, comments = comments, []
            if ACCESS.match(found.text):
                is_public = found.text == "public:"
            elif is_public and not LEFT_OUT.match(found.text) and not re.match(r"namespace .*\bdetail\b", found.text):
                members.append(found)
        return members


def uncommented(declarations: list[Declaration]) -> Iterator[Declaration]:
    """An overload may share the comment of the one before it."""
    last_name = ""
    for each in declarations:
        is_overload = each.name() != "" and each.name() == last_name
        if not (each.comments or each.remark or is_overload or SPEAK_FOR_THEMSELVES.search(each.text)):
            yield each
        last_name = "" if each.text.endswith("= default;") and not each.comments else each.name()
        yield from uncommented(each.members or [])


def listing(declarations: list[Declaration], spaced: bool = True) -> Iterator[str]:
    for each in declarations:
        margin = " " * each.indent
        is_namespace = each.text.startswith("namespace")
        if is_namespace and not each.members:
            continue
        yield from (margin + comment for comment in each.comments)
        if each.members is None:
            yield f"{margin}{each.text}  {each.remark}".rstrip()
        else:
            yield f"{margin}{each.text}{{"
            if re.search(r"^\s*class ", each.text, re.MULTILINE):
                yield f"{margin}public:"
            yield from listing(each.members, spaced=is_namespace)
            yield margin + ("}" if is_namespace else "};")
        if spaced and each is not declarations[-1]:
            yield ""


def includes_of(path: Path) -> list[str]:
    return re.findall(r'^#include "([^"]+)"', path.read_text(encoding="utf-8"), re.MULTILINE)


def public_headers(root: Path = ROOT) -> set[str]:
    """Those that <retick.hpp> includes, however indirectly. cmake/package.cmake installs them."""
    found: set[str] = set()
    unread = includes_of(root / "api/retick.hpp")
    while unread:
        header = unread.pop()
        if header not in found:
            found.add(header)
            unread += includes_of(root / header)
    return found


def reference(root: Path = ROOT) -> tuple[str, list[str]]:
    """The page, and a finding for each declaration that lacks a comment."""
    bodies = dict.fromkeys(SECTIONS, "")
    findings = []
    for header in sorted(public_headers(root)):
        declarations = Parser((root / header).read_text(encoding="utf-8")).scope()
        for each in uncommented(declarations):
            findings.append(f"{header}:{each.line}: no /// comment: {' '.join(each.text.split())[:100]}")
        if code := "\n".join(listing(declarations)):
            prefix = next(prefix for prefix in SECTIONS if header.startswith(prefix))
            bodies[prefix] += f"\n### {header}\n\n```cpp\n{code}\n```\n"
    titles = {prefix: title for prefix, title in SECTIONS.items() if bodies[prefix]}
    contents = "".join(f"- [{title}](#{title.lower().replace(' ', '-')})\n" for title in titles.values())
    sections = "".join(f"\n## {title}\n{bodies[prefix]}" for prefix, title in titles.items())
    return f"{INTRODUCTION}\n{contents}{sections}", findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing")
    parser.add_argument("--root", type=Path, default=ROOT, help="the checkout; by default this one")
    arguments = parser.parse_args()
    page, findings = reference(arguments.root)
    path = arguments.root / "docs/api.md"
    if not arguments.check:
        path.write_text(page, encoding="utf-8")
    elif not path.exists() or path.read_text(encoding="utf-8") != page:
        findings.append("docs/api.md is out of date; run tools/api_reference.py")
    for finding in findings:
        print(finding, file=sys.stderr)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
