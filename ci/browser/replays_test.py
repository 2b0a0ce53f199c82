"""The pages of `share` and `triage`, as a reader without Retick or a network uses them."""

import base64
import tempfile
import unittest

from browser import ARROW_RIGHT, chromium
from project import Project, drain, pond
from report_test import HOSTILE, LINES_OF_TEXT, LONG, TOO_FULL, contrast

CAMERA = '[[frame]]\nname = "view"\neye = [8, -10, 12]\nlook_at = [8, 4, 0]\n'
SHOWN = ".film > div:not([hidden])"


def setUpModule():
    global browser, project, shared, sorted_page
    browser = unittest.enterModuleContext(chromium())
    project = Project(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    project.write(leak=pond(60, CAMERA, drain(30), name=HOSTILE), full=pond(60, CAMERA, TOO_FULL))
    project.shell(f"""set -e; mkdir -p in/a in/b
        retick run scenarios/leak.toml --record in/a/bug.rtk
        retick note in/a/bug.rtk --tick 35 --author '<b>' '{HOSTILE}'
        retick note in/a/bug.rtk --tick 5 {LONG}
        retick run scenarios/leak.toml --record in/b/bug.rtk --fault 40:water:water.volume:12,3
        retick run scenarios/leak.toml --record in/b/short.rtk --fault 9:water:water.volume:3,3
        retick note in/b/bug.rtk 'it drifts'
        retick run scenarios/full.toml --record in/{LONG}.rtk || true
        date > 'in/<s>.txt'
        retick share in/a/bug.rtk --out bug.html --frames 4 --size 160x90
        retick triage in --out out""")
    shared, sorted_page = project.folder / "bug.html", project.folder / "out" / "triage.html"


def downloaded(selector):
    return base64.b64decode(browser.of_all(selector, "it.href")[0].split(",")[1])


class Pages(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(browser.errors(), [])
        self.assertEqual(browser.run("return performance.getEntriesByType('resource').map(it => it.name)"), [])

    def test_frames_are_scrubbed_stepped_and_played(self):
        browser.open(shared)
        self.assertEqual(browser.of_all(".film > div", "+it.dataset.tick"), [0, 5, 20, 35, 40, 60])
        self.assertEqual(browser.of_all(".film img", "it.naturalWidth"), [160] * 6)
        self.assertEqual(len(set(browser.of_all(".film img", "it.src"))), 6)
        browser.type(".track input", ARROW_RIGHT * 2)
        self.assertEqual(browser.of_all(SHOWN, "it.dataset.tick"), ["20"])
        browser.click(".notes li:nth-child(2) .seek")
        self.assertEqual(browser.of_all(SHOWN, "it.dataset.tick"), ["35"])
        self.assertEqual(browser.of_all(".inputs .now b"), ["drain"])
        self.assertEqual(browser.of_all(".cursor", "Math.round(it.getBBox().x)"), [58, 58])
        browser.click(".play")
        browser.run("while (document.querySelector('.play').ariaPressed === 'true') "
                    "await new Promise(requestAnimationFrame)")
        self.assertEqual(browser.of_all("output"), ["tick 60 (1.00 s)"])

    def test_the_replay_comes_out_whole_and_text_stays_text(self):
        browser.open(shared)
        self.assertEqual(downloaded("a[download='bug.rtk']"), (project.folder / "in/a/bug.rtk").read_bytes())
        self.assertEqual(browser.of_all("q"), [LONG, HOSTILE])
        self.assertEqual(browser.of_all("bdi"), ["<b>"])
        self.assertEqual(browser.of_all("title"), [f"Retick: {HOSTILE}: bug.rtk"])

    def test_each_group_has_its_count_notes_frame_replay_and_command(self):
        browser.open(sorted_page)
        self.assertEqual(browser.of_all(".fault > summary .status"), ["2", "1"])
        self.assertEqual(browser.of_all(".fault q"), ["it drifts"])
        self.assertEqual(browser.of_all(".still img", "it.naturalWidth"), [480, 480])
        self.assertEqual(downloaded(".fault a"), (project.folder / "in/b/short.rtk").read_bytes())
        commands = browser.of_all(".fault code:has(+ .copy)")
        self.assertEqual(len(commands), 2)
        for line in commands:
            project.shell(line, 1)
        self.assertEqual(browser.of_all(".pass q"), [LONG, HOSTILE])
        self.assertEqual(browser.of_all(".other code"), ["in/<s>.txt"])

    def test_both_are_readable_on_a_phone_and_a_desktop(self):
        for page in shared, sorted_page:
            for width, scheme in [(1280, "light"), (390, "dark")]:
                with self.subTest(page=page.name, width=width):
                    browser.open(page, width, scheme=scheme)
                    browser.of_all("details", "it.open = true")
                    self.assertEqual(browser.of_all("html", "it.scrollWidth <= it.clientWidth"), [True])
                    lines = browser.run(LINES_OF_TEXT)
                    self.assertGreater(len(lines), 20)
                    self.assertEqual([line["text"] for line in lines if contrast(line["colours"]) < 4.5], [])
