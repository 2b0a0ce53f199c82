{
  const {first, last} = document.querySelector(".share").dataset;
  const frames = [...document.querySelectorAll(".film > div")];
  const inputs = [...document.querySelectorAll(".inputs .seek")];
  const slider = document.querySelector(".track input");
  const play = document.querySelector(".play");
  const tickOf = (element) => Number(element.dataset.tick);
  const cursors = [...document.querySelectorAll(".plot svg")].map((plot) => {
    const cursor = plot.appendChild(document.createElementNS(plot.namespaceURI, "path"));
    cursor.classList.add("cursor");
    return cursor;
  });
  let shown = frames[0];
  let marked;
  let timer;

  const markInput = (tick) => {
    marked?.classList.remove("now");
    marked = inputs.findLast((input) => tickOf(input) <= tick)?.parentElement;
    marked?.classList.add("now");
  };

  const show = (tick) => {
    const x = last > +first ? 100 * (tick - first) / (last - first) : 0;
    for (const cursor of cursors) cursor.setAttribute("d", `M${x} 0v100`);
    markInput(tick);
    if (!shown) return;
    shown.hidden = true;
    shown = frames.reduce((best, frame) => Math.abs(tickOf(frame) - tick) < Math.abs(tickOf(best) - tick) ? frame : best);
    shown.hidden = false;
    slider.value = tick;
    document.querySelector("output").textContent = shown.dataset.time;
  };

  // Only the list scrolls, so that the frame stays in view.
  const scrubTo = (tick) => {
    show(tick);
    marked?.parentElement.scrollTo(0, marked.offsetTop - marked.parentElement.clientHeight / 2);
  };

  const stop = () => {
    clearTimeout(timer);
    play?.setAttribute("aria-pressed", "false");
  };

  // In real time, but with no long wait between frames that lie far apart.
  const playFrom = (index) => {
    scrubTo(tickOf(frames[index]));
    if (index + 1 === frames.length) return stop();
    const gap = (tickOf(frames[index + 1]) - tickOf(frames[index])) * 1000 / 60;
    timer = setTimeout(() => playFrom(index + 1), Math.min(gap, 400));
  };

  play?.addEventListener("click", () => {
    if (play.getAttribute("aria-pressed") === "true") return stop();
    play.setAttribute("aria-pressed", "true");
    playFrom(shown === frames.at(-1) ? 0 : frames.indexOf(shown));
  });
  slider?.addEventListener("input", () => {
    stop();
    scrubTo(Number(slider.value));
  });
  slider?.addEventListener("keydown", (event) => {
    const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!step) return;
    event.preventDefault();
    stop();
    scrubTo(tickOf(frames[frames.indexOf(shown) + step] ?? shown));
  });
  for (const button of document.querySelectorAll(".seek")) {
    button.addEventListener("click", () => {
      stop();
      (button.closest(".inputs") ? show : scrubTo)(tickOf(button));
      document.querySelector(".film")?.scrollIntoView({block: "nearest"});
    });
  }
  show(shown ? tickOf(shown) : Number(first));
}
