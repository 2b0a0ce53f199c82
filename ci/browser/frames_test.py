"""What the report shows of a frame that changed, counted in the pixels of screenshots."""

import math
import tempfile
import unittest

from browser import ARROW_DOWN, ARROW_RIGHT, chromium
from project import Project, frame, pond

# Enlarged, at its own size, a little too large and much too large for half of a window 1,280 wide.
SIZES = {"small": (160, 90), "fitting": (480, 270), "large": (640, 360), "huge": (1280, 720)}
CHANGES = {"small": (77, 50), "fitting": (313, 200), "large": (313, 200), "huge": (1001, 333)}
SCATTERED = [(0, 0), (639, 359), (500, 40), (502, 41), (501, 43)]
MARKED = "r === 255 && b === 0"
RING = "r < 60 && g > 200 && b > 230"


def setUpModule():
    global browser, project, pages
    browser = unittest.enterModuleContext(chromium())
    project = Project(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    project.write(**{name: pond(1, frame(*size)) for name, size in SIZES.items()},
                  scattered=pond(1, frame(640, 360)), resized=pond(1, frame(160, 90)))
    project.shell("retick check --update")
    changes = {name: [(x, y), (x, y + 1), (x, y + 2)] for name, (x, y) in CHANGES.items()} | {"scattered": SCATTERED}
    for name, places in changes.items():
        browser.change_pixels(project.folder / "golden" / name / "view_000000.png", places)
    project.write(resized=pond(1, frame(320, 120)))
    pages = {name: project.report(name, f"retick check scenarios/{name}.toml") for name in [*changes, "resized"]}


class Frames(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(browser.errors(), [])

    def flickering(self):
        """In the whole window."""
        browser.scroll_to(".stack")
        browser.click(".blink")
        shots = []
        for ms in (250, 750):
            browser.run("for (const it of document.getAnimations()) { it.pause(); it.currentTime = args[0] }", ms)
            shots.append(browser.screenshot())
        browser.click(".blink")
        return browser.pixels_where("differs", *shots)

    def in_difference_picture(self, condition):
        browser.scroll_to("img[alt=difference]")
        left, top, width, height = browser.box("img[alt=difference]")
        return [(x, y) for x, y in browser.pixels_where(condition, browser.screenshot())
                if -20 < x - left < width + 20 and -20 < y - top < height + 20]

    def assert_shows_three(self, pixels, selector, name):
        """Three pixels of the frame: 3 on the screen at its own size, 27 at three times that, and 1 to 3 shrunk."""
        left, top, width, _ = browser.box(selector)
        scale = width / SIZES[name][0]
        self.assertGreaterEqual(len(pixels), max(1, math.floor(scale) * math.floor(3 * scale)))
        self.assertLessEqual(len(pixels), math.ceil(scale) * 3 * math.ceil(scale))
        column, row = CHANGES[name]
        for x, y in pixels:
            self.assertAlmostEqual(x + 0.5 - left, (column + 0.5) * scale, delta=scale / 2 + 1.5)
            self.assertAlmostEqual(y + 0.5 - top, (row + 1.5) * scale, delta=1.5 * scale + 1.5)

    def test_a_change_of_three_pixels_is_all_that_blinks_and_all_that_is_marked(self):
        for name in SIZES:
            for width, density in [(1280, 1), (390, 1), (1111, 1.25)]:
                with self.subTest(name=name, width=width, density=density):
                    browser.open(pages[name], width, density)
                    self.assert_shows_three(self.flickering(), ".stack", name)
                    self.assert_shows_three(self.in_difference_picture(MARKED), "img[alt=difference]", name)

    def test_the_change_stays_in_view_as_the_window_is_resized(self):
        browser.open(pages["large"])
        for width in (1203, 871, 1500, 333):
            with self.subTest(width=width):
                browser.resize(width)
                self.assert_shows_three(self.in_difference_picture(MARKED), "img[alt=difference]", "large")

    def test_each_area_is_ringed_with_its_place_and_size(self):
        browser.open(pages["large"])
        self.assertEqual(browser.of_all(".areas button"), ["1×3 at column 313, row 200: 3 pixels"])
        for width in (1280, 390):
            browser.open(pages["scattered"], width)
            self.assertEqual(browser.of_all(".areas button"), [
                "3×4 at column 500, row 40: 3 pixels", "1×1 at column 0, row 0: 1 pixel",
                "1×1 at column 639, row 359: 1 pixel"])
            rings = set(self.in_difference_picture(RING))
            marked = self.in_difference_picture(MARKED)
            self.assertEqual(len(marked), len(SCATTERED))
            for x, y in marked:
                for right, down in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
                    self.assertTrue(any((x + right * far, y + down * far) in rings for far in range(3, 14)), (x, y))

    def test_the_zoom_shows_single_pixels_and_their_colours(self):
        def colours():
            return [[int(part) for part in text.split()] for text in browser.of_all(".zoom code")[:2]]

        browser.open(pages["huge"])
        browser.scroll_to(".zoom")
        self.assertEqual(browser.of_all(".zoom output"), ["Column 1001, row 333."])
        expected, actual = colours()
        self.assertEqual(expected, [part ^ 128 for part in actual])
        top = browser.box(".zoom")[1]
        squares = [(x, y) for x, y in browser.pixels_where(MARKED, browser.screenshot()) if y > top]
        self.assertAlmostEqual(len(squares), 3 * 11 * 11, delta=2 * 11)  # less the outline of the middle one

        browser.type(".zoom", ARROW_DOWN * 3)
        self.assertEqual(browser.of_all(".zoom output"), ["Column 1001, row 336."])
        self.assertEqual(*colours())

        browser.open(pages["scattered"])
        browser.click(".areas button:last-child")
        self.assertEqual(browser.of_all(".zoom output"), ["Column 639, row 359."])
        browser.click("img[alt=difference]")
        self.assertRegex(browser.of_all(".zoom output")[0], r"Column 3(19|20), row 1(79|80)\.")

    def test_the_slider_uncovers_the_side_that_its_label_names(self):
        def on_top_at_three_fifths():
            left, top, width, _ = browser.box(".stack")
            return browser.run("return document.elementFromPoint(...args).alt", left + width * 0.6, top + 9)

        browser.open(pages["large"], 390)
        browser.scroll_to(".stack")
        labels = browser.of_all(".compare figcaption span", "[it.offsetLeft < innerWidth / 2, it.textContent]")
        self.assertEqual(labels, [[True, "◂ expected"], [False, "actual ▸"]])
        self.assertEqual(on_top_at_three_fifths(), "actual")
        browser.type(".compare input", ARROW_RIGHT * 20)
        self.assertEqual(on_top_at_three_fifths(), "expected")

    def test_a_frame_of_another_size_is_shown_beside_its_golden_at_one_scale(self):
        for width in (1280, 390):
            browser.open(pages["resized"], width)
            self.assertEqual(browser.of_all(".frames figcaption"), ["expected, 160×90", "actual, 320×120"])
            expected, actual = browser.box("img[alt=expected]"), browser.box("img[alt=actual]")
            self.assertTrue(expected[0] + expected[2] <= actual[0] or expected[1] + expected[3] <= actual[1])
            self.assertAlmostEqual(expected[2] * 2, actual[2], delta=1)
            self.assertEqual(browser.of_all(".compare"), [])

    def test_pictures_that_a_shard_lost_are_named(self):
        def merged_without(pattern):
            for file in project.folder.glob("shard/*/" + pattern):
                file.unlink()
            browser.open(project.report(f"merged{len(pattern)}", "retick merge shard"))
            return browser.of_all("img", "it.alt"), [text.split()[1] for text in browser.of_all(".missing")]

        project.shell("retick check scenarios/small.toml scenarios/resized.toml --shard 1/1 --out shard", 1)
        self.assertEqual(merged_without("*.difference.png"),
                         (["expected", "actual", "actual", "expected", "difference"], []))
        self.assertEqual(merged_without("*.expected.png"), (["actual"] * 2, ["expected", "expected", "difference"]))
        self.assertEqual(merged_without("*.png"), ([], ["expected", "actual"] * 2 + ["difference"]))
        self.assertEqual(browser.of_all("h3"), ["view_000000.png is 320×120, and its golden 160×90",
                                                "view_000000.png differs in 3 pixels"])
        self.assertEqual(browser.of_all(".compare"), [])
