"use strict";

// Builds what a <details> hides, the first time that it is wanted.
function unfold(details) {
  const waiting = details.querySelector(":scope > noscript");
  if (waiting) waiting.outerHTML = waiting.textContent;
}

function showFile(id, line) {
  const file = document.getElementById(id);
  if (!file) return;
  file.hidden = false;
  file.open = true;
  unfold(file);
  const row = line && file.querySelector(`tr[data-line="${line}"]`);
  (row || file).scrollIntoView({ block: row ? "center" : "start" });
}

document.addEventListener("toggle", (event) => unfold(event.target), true);
document.querySelectorAll("details[open]").forEach(unfold);

// The link is followed first, so that the browser's Back returns to the list.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-line]");
  if (link) setTimeout(() => showFile(link.hash.slice(1), link.dataset.line));
});
showFile(location.hash.slice(1));

const filter = document.querySelector("input");
if (filter) {
  filter.hidden = false;
  filter.addEventListener("input", () => {
    const wanted = filter.value.toLowerCase();
    for (const path of document.querySelectorAll(".path"))
      path.closest("details").hidden = !path.textContent.toLowerCase().includes(wanted);
  });
}
