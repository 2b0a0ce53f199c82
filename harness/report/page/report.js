for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", () => {
    // A page from a plain http server has no clipboard, so the command is also selected.
    const code = button.previousElementSibling;
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent);
  });
}
