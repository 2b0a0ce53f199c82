for (const compare of document.querySelectorAll(".compare")) {
  const slider = compare.querySelector("input");
  const blink = compare.querySelector(".blink");
  const setBlinking = (on) => blink.setAttribute("aria-pressed", compare.classList.toggle("blinking", on));
  slider.addEventListener("input", () => {
    setBlinking(false);
    compare.style.setProperty("--split", `${slider.value}%`);
  });
  blink.addEventListener("click", () => setBlinking(!compare.classList.contains("blinking")));
}

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", () => {
    // A page from a plain http server has no clipboard, so the command is also selected.
    const code = button.previousElementSibling;
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent);
  });
}
