"""Headless Chromium through WebDriver, with the few things that tests of a page need."""

import base64
import json
import os
import re
import shutil
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ARROW_RIGHT = "\ue014"
ARROW_DOWN = "\ue015"
OFFLINE = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
           "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]

# For scripts: `await read(png)` gives the context and the pixels of a PNG in base64.
READ_PNG = """
const read = async (png) => {
  const image = await createImageBitmap(await (await fetch("data:image/png;base64," + png)).blob());
  const {width, height} = image;
  const context = Object.assign(document.createElement("canvas"), {width, height}).getContext("2d");
  context.drawImage(image, 0, 0);
  return {context, width, pixels: context.getImageData(0, 0, width, height)};
};
"""

Pixel = tuple[int, int]


def ask(url: str, method: str = "POST", /, **body: object) -> Any:
    request = urllib.request.Request(url, json.dumps(body).encode() if method == "POST" else None, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as answer:
        return json.load(answer)["value"]


class Browser:
    def __init__(self, session: str) -> None:
        self.session = session

    def devtools(self, command: str, **parameters: object) -> Any:
        return ask(self.session + "/goog/cdp/execute", cmd=command, params=parameters)

    def run(self, script: str, *arguments: object) -> Any:
        """Runs the body of an async function, which has its arguments in `args`."""
        return ask(self.session + "/execute/sync", script=f"return (async (...args) => {{{script}}})(...arguments)",
                   args=arguments)

    def settle(self) -> None:
        """Waits until observers have been told of the last change, and what they did has been painted."""
        self.run("for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame)")

    def resize(self, width: int, density: float = 1) -> None:
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=density,
                      mobile=False)

    def open(self, page: Path, width: int = 1280, density: float = 1, scheme: str = "light") -> None:
        self.resize(width, density)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        ask(self.session + "/url", url="about:blank")
        ask(self.session + "/url", url=page.as_uri())
        self.settle()

    def of_all(self, selector: str, expression: str = "it.textContent") -> Any:
        return self.run(f"return [...document.querySelectorAll(args[0])].map(it => {expression})", selector)

    def element(self, selector: str) -> str:
        found: dict[str, str] = ask(self.session + "/element", using="css selector", value=selector)
        return f"{self.session}/element/{next(iter(found.values()))}"

    def click(self, selector: str) -> None:
        ask(self.element(selector) + "/click")

    def type(self, selector: str, keys: str) -> None:
        ask(self.element(selector) + "/value", text=keys)

    def scroll_to(self, selector: str) -> None:
        self.run("document.querySelector(args[0]).scrollIntoView({block: 'center'})", selector)
        self.settle()

    def box(self, selector: str) -> list[float]:
        """Left, top, width and height, in the pixels of a screenshot."""
        boxes = self.of_all(selector, "it.getBoundingClientRect().toJSON()")
        density = self.run("return devicePixelRatio")
        return [boxes[0][key] * density for key in ("left", "top", "width", "height")]

    def screenshot(self) -> str:
        self.settle()
        return str(ask(self.session + "/screenshot", "GET"))

    def pixels_where(self, condition: str, first: str, second: str = "") -> list[Pixel]:
        """Where a condition holds. It has the colours `r`, `g` and `b` of the first screenshot, and `differs`."""
        found = self.run(READ_PNG + f"""
            const {{width, pixels: {{data}}}} = await read(args[0]);
            const other = args[1] ? (await read(args[1])).pixels.data : data;
            const found = [];
            for (let at = 0; at < data.length; at += 4) {{
              const r = data[at], g = data[at + 1], b = data[at + 2];
              const differs = r !== other[at] || g !== other[at + 1] || b !== other[at + 2];
              if ({condition}) found.push([at / 4 % width, Math.floor(at / 4 / width)]);
            }}
            return found""", first, second)
        return [(x, y) for x, y in found]

    def change_pixels(self, file: Path, places: list[Pixel]) -> None:
        """Moves each colour of some pixels of a PNG by half its range."""
        changed = self.run(READ_PNG + """
            const {context, width, pixels} = await read(args[0]);
            for (const [x, y] of args[1]) for (const part of [0, 1, 2]) pixels.data[4 * (y * width + x) + part] ^= 128;
            context.putImageData(pixels, 0, 0);
            return context.canvas.toDataURL().split(",")[1]""", base64.b64encode(file.read_bytes()).decode(), places)
        file.write_bytes(base64.b64decode(changed))

    def errors(self) -> list[str]:
        """Those that pages have logged since it was last asked."""
        return [line["message"] for line in ask(self.session + "/se/log", type="browser") if line["level"] == "SEVERE"]


@contextmanager
def chromium() -> Iterator[Browser]:
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            assert driver.stdout
            port = next(found[1] for line in driver.stdout if (found := re.search(r"successfully on port (\d+)", line)))
            url = f"http://127.0.0.1:{port}/session"
            options = {"binary": shutil.which("chromium"), "args": OFFLINE + ["--no-sandbox"] * (os.geteuid() == 0)}
            session = url + "/" + ask(url, capabilities={"alwaysMatch": {"goog:chromeOptions": options}})["sessionId"]
            try:
                yield Browser(session)
            finally:
                ask(session, "DELETE")
        finally:
            driver.terminate()
