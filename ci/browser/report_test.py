"""What the report tells of real failures: their ticks, their probes and their commands, readable at any width."""

import shutil
import tempfile
import unittest

from browser import chromium
from project import Project, drain, frame, pond

HOSTILE = '<img src=x onerror="document.title=1">&amp;'
LONG = "w" * 80
BRIEF_STONE = "".join(
    f'[[input]]\ntick = {tick}\ndo = "fill"\nbox = [[15, 7, 5], [15, 7, 5]]\nmaterial = "{material}"\n'
    for tick, material in [(1005, "stone"), (1008, "air")])
NO_STONE = '[[expect]]\nprobe = "stone"\ntick = "0:2000"\nmax = 0.5\n'
TOO_FULL = '[[expect]]\nprobe = "volume"\ntick = 5\nmax = 0.01\n'
LONG_PROBE = f'[[probe]]\nname = "{LONG}"\nof = "water.volume"\n'

# The rectangle of each line of text that is on show, with its colour and the one behind it.
LINES_OF_TEXT = """
const lines = [];
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const node = walker.currentNode;
  if (!node.data.trim() || !node.parentElement.checkVisibility()) continue;
  let behind = node.parentElement;
  while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
  const colours = [getComputedStyle(node.parentElement).color, getComputedStyle(behind).backgroundColor];
  const range = document.createRange();
  range.selectNodeContents(node);
  for (const {left, top, right, bottom} of range.getClientRects())
    lines.push({text: node.data, left, top, right, bottom, colours: colours.map(it => it.match(/\\d+/g).map(Number))});
}
return lines;
"""


def contrast(colours):
    """As WCAG 2 defines it."""
    def luminance(colour):
        linear = [part / 255 / 12.92 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def setUpModule():
    global browser, project, page
    browser = unittest.enterModuleContext(chromium())
    project = Project(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    view = frame(160, 90, tick=50)
    project.write(good=pond(60), tower=pond(60, view), two=pond(60, view), bound=pond(2000, BRIEF_STONE),
                  hostile=pond(60, name=HOSTILE), long=pond(60, LONG_PROBE, name=LONG), longer=pond(30))
    project.shell("retick check --update")
    project.write(tower=pond(60, view, drain(30)), two=pond(60, view, drain(30), TOO_FULL),
                  bound=pond(2000, BRIEF_STONE, NO_STONE), hostile=pond(60, drain(30), name=HOSTILE),
                  long=pond(60, LONG_PROBE, drain(30), name=LONG), longer=pond(60), new=pond(60, view),
                  unbound=pond(2000, BRIEF_STONE))
    page = project.report("all", "retick check")


class Report(unittest.TestCase):
    def setUp(self):
        browser.open(page)

    def tearDown(self):
        self.assertEqual(browser.errors(), [])

    def of(self, name, selector, expression="it.textContent"):
        number = browser.of_all("h2").index(name) + 1
        return browser.of_all(f"details:nth-of-type({number}) {selector}", expression)

    def timeline(self, name):
        """How far it is green and where it is marked, in percent of its width as they are drawn."""
        return [self.of(name, selector, f"Math.round(100 * ({pixels}) / it.parentElement.offsetWidth)")
                for selector, pixels in [(".timeline i", "it.offsetWidth"),
                                         (".timeline b", "it.offsetLeft + it.offsetWidth / 2")]]

    def curve(self, name, selector):
        return self.of(name, selector, "[...it.points].map(point => [point.x, point.y])")[0]

    def test_failures_come_first_and_names_stay_text(self):
        self.assertEqual(browser.of_all("h2"),
                         [HOSTILE, "bound", "longer", "new", "tower", "two", "unbound", LONG, "good"])
        self.assertEqual(browser.of_all("title"), ["Retick: 1 passed, 8 failed"])

    def test_each_probe_is_given_before_and_after_with_both_curves(self):
        probe, tick, before, after, change, _ = self.of("tower", ".changes tbody tr > *")
        self.assertEqual((probe, tick, float(before)), ("volume", "60", 0.016))
        self.assertLess(float(after), 0.012)
        self.assertAlmostEqual(float(change.split()[0]), float(after) - 0.016, places=3)
        self.assertEqual(self.of("tower", ".plot figcaption"), ["volume", "stone", "longest tick, µs"])
        self.assertEqual(self.of("tower", "polyline", "it.classList[0]"), ["before", "after", "after", "after"])
        old, new = self.curve("tower", "polyline.before"), self.curve("tower", "polyline.after")
        self.assertEqual({y for _, y in old}, {6})
        self.assertEqual((old[0][0], old[-1][0]), (0, 100))
        self.assertEqual({(x >= 50, y) for x, y in new}, {(False, 6), (True, 94)})

    def test_an_update_shows_what_it_accepted(self):
        project.shell("cp -r golden accepted")
        browser.open(project.report("update", "retick check scenarios/tower.toml --golden accepted --update", 0))
        self.assertEqual(browser.of_all("details[open] .status"), ["updated"])
        self.assertEqual(browser.of_all(".changes tbody th"), ["volume"])
        self.assertEqual(browser.of_all("img", "it.naturalWidth"), [160] * 3)

    def test_a_plot_keeps_what_lasts_three_ticks_of_two_thousand(self):
        for name, selector in [("bound", ".plot:nth-child(1) polyline"), ("unbound", ".plot:nth-child(2) polyline")]:
            with self.subTest(name):
                points = self.curve(name, selector)
                self.assertEqual({x for x, y in points if y < 50}, {50.25})
                self.assertGreater(len(points), 100)
        self.assertEqual(self.of("bound", ".plot:nth-child(1) li"), ["0 to 1", "bound of 0.5, broken at tick 1005"])

    def test_every_failure_is_at_its_tick(self):
        self.assertEqual(self.of("two", ".incidents dt"), ["tick 5", "tick 30", "tick 50"])
        for told, words in zip(self.of("two", ".incidents dd"), ["expected at most 0.01", "hashes differ", "frame"]):
            self.assertIn(words, told)
        self.assertEqual(self.of("two", ".ends b"), ["first bad tick 5"])
        self.assertEqual(self.timeline("two"), [[8], [8, 50, 83]])

    def test_only_what_was_compared_is_green(self):
        self.assertEqual(self.timeline("longer"), [[50], []])
        self.assertEqual(self.timeline("unbound"), [[0], []])
        browser.click("details.pass summary")
        self.assertEqual(self.timeline("good"), [[100], []])

    def test_every_command_works(self):
        self.assertEqual(self.of("two", "dt:has(+ dd .copy)"), ["repeat"])
        self.assertEqual(self.of("tower", "dt:has(+ dd .copy)"), ["repeat", "accept"])
        commands = browser.of_all("dt:has(+ dd .copy)", "[it.textContent, it.nextSibling.firstChild.textContent]")
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(project.folder, folder, dirs_exist_ok=True)
            for label, line in commands:
                Project(folder).shell(line, 1 if label == "repeat" else 0)

    def test_a_replay_that_fails_gets_what_a_scenario_does(self):
        project.shell("retick run scenarios/two.toml --record two.rtk --fault 30:water:water.volume:3,3", 1)
        browser.open(project.report("replay", "retick check two.rtk"))
        name = browser.of_all("h2")[0]
        self.assertEqual(self.timeline(name), [[8], [8, 50]])
        self.assertEqual(browser.of_all(".plot figcaption"), ["volume", "stone", "longest tick, µs"])
        self.assertEqual(self.curve(name, "polyline.after")[-1][0], 100)

    def test_text_is_readable_at_any_width_in_light_and_dark(self):
        for width, scheme in [(1280, "light"), (720, "dark"), (390, "light"), (390, "dark")]:
            with self.subTest(width=width, scheme=scheme):
                browser.open(page, width, scheme=scheme)
                browser.click("details.pass summary")
                browser.scroll_to(".comparison")
                self.assertEqual(browser.of_all("html", "it.scrollWidth <= it.clientWidth"), [True])
                one_line = browser.of_all("h2", "[it.textContent, it.offsetHeight < 30]")
                self.assertEqual([name for name, whole in one_line if not whole and len(name) < 20], [])
                lines = sorted(browser.run(LINES_OF_TEXT), key=lambda line: line["top"])
                self.assertGreater(len(lines), 200)
                self.assertEqual([line["text"] for line in lines if contrast(line["colours"]) < 4.5], [])
                self.assertEqual([(a["text"], b["text"]) for index, a in enumerate(lines) for b in lines[index + 1:]
                                  if b["top"] < a["bottom"] - 1
                                  and min(a["right"], b["right"]) - max(a["left"], b["left"]) > 1], [])
