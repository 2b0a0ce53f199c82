"""Proves that each rule of the hazard check can fail, and that it spares what it should."""

import unittest
from pathlib import Path
from typing import Iterator

from hazard_rules import RULES, system_rule
from hazards import find_hazards


def samples() -> Iterator[tuple[str, str, str]]:
    for section in Path(__file__).with_name("hazard_samples.txt").read_text().split("\n== ")[1:]:
        heading, *lines = section.strip().splitlines()
        path, rule = heading.split()
        yield from ((path, rule, line) for line in lines)


class Hazards(unittest.TestCase):
    def test_each_sample_breaks_exactly_its_rule(self) -> None:
        for path, rule, line in samples():
            with self.subTest(line):
                self.assertEqual([found.rule for found in find_hazards(path, line)], [] if rule == "clean" else [rule])

    def test_each_rule_has_a_broken_sample(self) -> None:
        names = {rule.name for rule in [*RULES, system_rule("water")]}
        self.assertLessEqual(names, {rule for _, rule, _ in samples()})

    def test_lines_are_counted_through_long_comments_and_strings(self) -> None:
        source = '/* float\nfloat */\nauto text = R"(\nfloat\n)";\nfloat a;  // hazard-ok: a reason\nfloat b;\n'
        self.assertEqual([found.line for found in find_hazards("sim/a.cpp", source)], [7])
