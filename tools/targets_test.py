"""Runs from the checkout's root, once the benchmark programs are built."""

import json
import unittest

from targets import Target, counters_of, list_benchmarks, read_targets


class TargetsTest(unittest.TestCase):
    def test_each_target_has_exactly_one_benchmark(self):
        names = list_benchmarks()
        for target in read_targets():
            self.assertEqual(sum(map(target.is_of, names)), 1, target.benchmark)

    def test_a_miss_says_by_how_much(self):
        water = Target("Water", "water", "ratio", at_most=9)
        self.assertEqual(water.row({"ratio": 9}), "| Water | 9× | at most 9× | `water` |")
        self.assertIn("| 13.5× | at most 9×; **missed** by 50 % |", water.row({"ratio": 13.5}))
        speed = Target("Glade", "glade", "speed", at_least=30, aim=True)
        self.assertIn("| aim: at least 30×; **missed** by 20 % |", speed.row({"speed": 24}))
        self.assertNotIn("missed", speed.row({"speed": 31}))

    def test_a_figure_is_scaled_to_its_unit(self):
        share = Target("Hash", "glade", "share", unit="%", scale=100, at_most=7)
        self.assertIn("| 7.01 % | at most 7 %; **missed** by 1 % |", share.row({"share": 0.0701}))

    def test_a_report_gives_counters_and_seconds_or_its_error(self):
        result = {"name": "b", "iterations": 3, "real_time": 500, "cpu_time": 250, "time_unit": "ms", "ratio": 2.5}
        report = json.dumps({"benchmarks": [result]})
        self.assertEqual(counters_of(report), {"ratio": 2.5, "real_s": 0.5, "cpu_s": 0.25})
        with self.assertRaisesRegex(ValueError, "it differs"):
            counters_of(json.dumps({"benchmarks": [result | {"error_occurred": True, "error_message": "it differs"}]}))
