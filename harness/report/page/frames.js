// The slider, Blink and the zoom of each frame, and its drawing where the screen has fewer pixels than it has.

const KINDS = ["expected", "actual", "difference"];
const ZOOM_SCALE = 12; // CSS pixels to one of the frame
const ZOOM_ROWS = 11;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Four bytes for each pixel of a part of an image. */
function pixelsOf(image, x = 0, y = 0, width = image.naturalWidth, height = image.naturalHeight) {
  const context = element("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, -x, -y);
  return context.getImageData(0, 0, width, height).data;
}

/**
 * For each pixel of a smaller picture that stands for a changed one, the index of the one that changed most.
 * The rest are -1. In the difference picture, a changed pixel has full red, and a green that rises with the change.
 */
function strongestChanges(difference, width, height) {
  const { naturalWidth: columns, naturalHeight: rows } = difference;
  const map = pixelsOf(difference);
  const chosen = new Int32Array(width * height).fill(-1);
  for (let y = 0, from = 0; y < rows; y++) {
    const row = Math.floor(((y + 0.5) * height) / rows) * width;
    for (let x = 0; x < columns; x++, from++) {
      if (map[4 * from] < 128) continue;
      const to = row + Math.floor(((x + 0.5) * width) / columns);
      if (chosen[to] < 0 || map[4 * from + 1] > map[4 * chosen[to] + 1]) chosen[to] = from;
    }
  }
  return chosen;
}

/**
 * Shows a comparison's pictures at the width that they have been given. A browser shrinks a picture by dropping pixels
 * or by blurring them, which loses a small change or spreads it. So all three get one smoothly shrunk background, and
 * over it each has its own colours, at full strength, only where something changed.
 */
function fit(images) {
  const box = images.actual.getBoundingClientRect();
  const width = Math.floor(box.width * devicePixelRatio + 0.01);
  const height = Math.max(1, Math.floor(box.height * devicePixelRatio));
  if (width === 0) return;
  const shrunk = width < images.actual.naturalWidth;
  const chosen = shrunk && strongestChanges(images.difference, width, height);
  for (const [kind, image] of Object.entries(images)) {
    const layer = image.parentElement;
    layer.querySelector("canvas")?.remove();
    layer.classList.toggle("shrunk", shrunk);
    layer.classList.toggle("whole", !shrunk);
    if (!shrunk) continue;

    const canvas = layer.appendChild(element("canvas", { width, height }));
    canvas.style.width = `${width / devicePixelRatio}px`;
    canvas.style.height = `${height / devicePixelRatio}px`;
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.imageSmoothingQuality = "high";
    context.drawImage(images.expected, 0, 0, width, height);
    const shown = context.getImageData(0, 0, width, height);
    const to = shown.data;
    const from = pixelsOf(image);
    chosen.forEach((source, index) => {
      const at = 4 * index;
      if (source >= 0) to.set(from.subarray(4 * source, 4 * source + 3), at);
      else if (kind === "difference") to.fill((to[at] + to[at + 1] + to[at + 2]) / 9, at, at + 3);
    });
    context.putImageData(shown, 0, 0);
  }
}

function addSlider(compare) {
  const slider = compare.querySelector("input");
  const blink = compare.querySelector(".blink");
  const setBlinking = (on) => blink.setAttribute("aria-pressed", compare.classList.toggle("blinking", on));
  slider.addEventListener("input", () => {
    setBlinking(false);
    compare.style.setProperty("--split", `${slider.value}%`);
  });
  blink.addEventListener("click", () => setBlinking(!compare.classList.contains("blinking")));
}

/** Draws the pixels around one as squares, with that one outlined in the middle. */
function drawZoom(canvas, image, x, y) {
  const columns = 2 * Math.max(0, Math.floor((canvas.parentElement.clientWidth / ZOOM_SCALE - 1) / 2)) + 1;
  const [left, top] = [(columns - 1) / 2, (ZOOM_ROWS - 1) / 2];
  canvas.width = columns * ZOOM_SCALE;
  canvas.height = ZOOM_ROWS * ZOOM_SCALE;
  const context = canvas.getContext("2d");
  context.imageSmoothingEnabled = false;
  context.drawImage(image, x - left, y - top, columns, ZOOM_ROWS, 0, 0, canvas.width, canvas.height);
  context.fillStyle = "#8885";
  for (let column = 0; column < columns; column++) context.fillRect(column * ZOOM_SCALE, 0, 1, canvas.height);
  for (let row = 0; row < ZOOM_ROWS; row++) context.fillRect(0, row * ZOOM_SCALE, canvas.width, 1);
  for (const [colour, margin] of [["white", 0], ["black", 1]]) {
    const side = ZOOM_SCALE + 2 * margin;
    context.strokeStyle = colour;
    context.strokeRect(left * ZOOM_SCALE + 0.5 - margin, top * ZOOM_SCALE + 0.5 - margin, side, side);
  }
}

/** Adds the zoom under a comparison, at its largest area. Returns the function that draws it. */
function addZoom(comparison, images) {
  const { naturalWidth: columns, naturalHeight: rows } = images.actual;
  const buttons = [...comparison.querySelectorAll(".areas button")];
  const rings = comparison.querySelectorAll(".ring");
  const place = element("output");
  const panels = KINDS.map((kind) => ({ kind, canvas: element("canvas"), colour: element("code") }));
  const hint = element("span", { className: "hint" }, " Click a picture, or use the arrow keys.");
  const zoom = element(
    "div", { className: "zoom", tabIndex: 0, role: "group", ariaLabel: "Zoom" },
    element("p", {}, place, hint),
    ...panels.map(({ kind, canvas, colour }) => element("figure", {}, canvas, element("figcaption", {}, `${kind} `, colour))));
  comparison.append(zoom);

  let [x, y] = [0, 0];
  function draw() {
    place.textContent = `Column ${x}, row ${y}.`;
    for (const { kind, canvas, colour } of panels) {
      drawZoom(canvas, images[kind], x, y);
      if (kind !== "difference") colour.textContent = pixelsOf(images[kind], x, y, 1, 1).slice(0, 3).join(" ");
    }
  }
  function moveTo(column, row, area = -1) {
    x = Math.min(Math.max(Math.floor(column), 0), columns - 1);
    y = Math.min(Math.max(Math.floor(row), 0), rows - 1);
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === area));
    rings.forEach((ring, index) => ring.classList.toggle("chosen", index === area));
    draw();
  }

  buttons.forEach((button, index) => button.addEventListener("click", () => moveTo(button.dataset.x, button.dataset.y, index)));
  for (const picture of comparison.querySelectorAll(".picture")) {
    picture.addEventListener("click", (event) => {
      const box = picture.getBoundingClientRect();
      moveTo(((event.clientX + 0.5 - box.left) * columns) / box.width, ((event.clientY + 0.5 - box.top) * rows) / box.height);
      zoom.focus({ preventScroll: true });
    });
  }
  for (const { canvas } of panels) {
    canvas.addEventListener("click", (event) => {
      moveTo(x + 0.5 + (event.offsetX - canvas.width / 2) / ZOOM_SCALE, y + 0.5 + (event.offsetY - canvas.height / 2) / ZOOM_SCALE);
    });
  }
  zoom.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    moveTo(x + step[0], y + step[1]);
  });
  moveTo(buttons[0]?.dataset.x ?? 0, buttons[0]?.dataset.y ?? 0, 0);
  return draw;
}

/** Calls `start` once an element is near the screen, as a report can hold hundreds of frames. */
function whenNear(target, start) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    start();
  }, { rootMargin: "200% 0px" });
  observer.observe(target);
}

addEventListener("load", () => {
  for (const comparison of document.querySelectorAll(".comparison")) {
    addSlider(comparison.querySelector(".compare"));
    whenNear(comparison, () => {
      const images = Object.fromEntries(KINDS.map((kind) => [kind, comparison.querySelector(`.${kind} img`)]));
      const drawZooms = addZoom(comparison, images);
      let drawnFor;
      const redraw = () => {
        const screen = `${comparison.clientWidth} ${devicePixelRatio}`;
        if (screen === drawnFor) return;
        drawnFor = screen;
        fit(images);
        drawZooms();
      };
      redraw();
      new ResizeObserver(redraw).observe(comparison.querySelector(".frames"));
      // The browser's own zoom can change the screen's pixels and no size.
      addEventListener("resize", redraw);
    });
  }
});
