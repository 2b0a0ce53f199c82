"""Opens the report of real failures in headless Chromium, and uses it through WebDriver as a person would."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NAME = '<img src=x onerror="document.title=1">&amp;'
FRAME = '[[frame]]\nname = "view"\nticks = [0]\nsize = [160, 90]\n'
ARROW_RIGHT = "\ue014"
OFFLINE = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
           "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]


def make_report(folder):
    """One scenario passes, one desyncs at tick 70, and one has a frame that changed."""
    text = (ROOT / "scenarios" / "dam-break.toml").read_text()
    (folder / "a-good.toml").write_text(text)
    (folder / "desync.toml").write_text(text)
    (folder / "frame.toml").write_text(f"name = '{NAME}'\n{text}{FRAME}")
    check = [str(ROOT / "build" / "retick"), "check", ".", "--quiet"]
    subprocess.run([*check, "--update"], cwd=folder, check=True)
    (folder / "desync.toml").write_text(text + '[[input]]\ntick = 70\ndo = "drain"\nbox = [[0, 0, 0], [9, 7, 5]]\n')
    (folder / "frame.toml").write_text(f"name = '{NAME}'\n{text}{FRAME}fov = 25\n")
    assert subprocess.run([*check, "--out", "out"], cwd=folder, capture_output=True).returncode == 1
    # Away from its folder, so that it must be whole by itself.
    return Path(shutil.move(folder / "out" / "report.html", folder / "alone.html"))


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        report = make_report(Path(cls.enterClassContext(tempfile.TemporaryDirectory())))
        driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        cls.enterClassContext(driver)
        cls.addClassCleanup(driver.terminate)
        port = next(found[1] for line in driver.stdout if (found := re.search(r"successfully on port (\d+)", line)))
        cls.url = f"http://127.0.0.1:{port}/session"
        options = {"binary": shutil.which("chromium"), "args": OFFLINE + ["--no-sandbox"] * (os.geteuid() == 0)}
        cls.url += "/" + cls.ask("", capabilities={"alwaysMatch": {"goog:chromeOptions": options}})["sessionId"]
        cls.addClassCleanup(cls.ask, "", "DELETE")
        cls.ask("/url", url=report.as_uri())

    @classmethod
    def ask(cls, path, method="POST", **body):
        request = urllib.request.Request(cls.url + path, json.dumps(body).encode(), method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as answer:
            return json.load(answer)["value"]

    def element(self, selector):
        return "/element/" + next(iter(self.ask("/element", using="css selector", value=selector).values()))

    def of_all(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})"
        return self.ask("/execute/sync", script=script, args=[selector])

    def test_failures_come_first_and_names_stay_text(self):
        self.assertEqual(self.of_all("h2", "it.textContent"), [NAME, "desync", "a-good"])
        self.assertEqual(self.of_all("title", "it.textContent"), ["Retick: 1 passed, 2 failed"])

    def test_shows_images_timeline_plots_and_commands(self):
        self.assertEqual(self.of_all("img", "it.naturalWidth"), [160] * 3)
        self.assertEqual(self.of_all(".ends b", "it.textContent"), ["first bad tick 0", "first bad tick 70"])
        self.assertEqual(self.of_all(".pass polyline", "it.points.length"), [61] * 5)
        self.assertIn("retick check ./desync.toml --update", self.of_all("code", "it.textContent"))

    def test_the_slider_uncovers_and_the_button_blinks(self):
        def on_top_at_three_fifths():
            return self.of_all(".stack", "(it.scrollIntoView(), box => document.elementFromPoint("
                               "box.left + box.width * 0.6, box.top + 9).alt)(it.getBoundingClientRect())")

        self.assertEqual(on_top_at_three_fifths(), ["actual"])
        self.ask(self.element(".compare input") + "/value", text=ARROW_RIGHT * 20)
        self.assertEqual(on_top_at_three_fifths(), ["expected"])
        self.assertEqual(self.of_all(".expected", "it.getAnimations().length"), [0])
        self.ask(self.element(".blink") + "/click")
        self.assertEqual(self.of_all(".expected", "it.getAnimations().length"), [1])
