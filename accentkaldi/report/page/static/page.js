// The rest of the page: links to speakers and pairs, downloads, and tables on a narrow screen.

document.addEventListener("click", (event) => {
  const { speaker, pair } = event.target.dataset ?? {};
  if (speaker !== undefined) {
    choose(Number(speaker), event.shiftKey);
    goToSpeaker(Number(speaker), event.shiftKey);
  }
  if (pair !== undefined) change({ pair });
});

for (const image of $$("figure img")) {
  $(".downloads a", image.closest("figure"))?.setAttribute("href", image.src);
  image.onclick = () => image.classList.toggle("enlarged");
}

// A browser makes a table fit by breaking its lines, down to a word on each.
function isSqueezed(cell) {
  const text = new Range();
  text.selectNodeContents(cell);
  const lines = Math.round(text.getBoundingClientRect().height / parseFloat(getComputedStyle(cell).lineHeight));
  return lines >= 3 && cell.innerText.trim().split(/\s+/).length < 1.5 * lines;
}

const fits = (table) =>
  table.offsetWidth <= table.parentNode.clientWidth + 1 && !$$("tr + tr > *", table).some(isSqueezed);

// A table that does not fit becomes a list, in which each cell carries its heading.
function fitTables() {
  const tables = $$("table:not(.matrix)").filter((table) => $("th", table));
  for (const table of tables) table.classList.remove("stacked");
  for (const table of tables.filter((own) => !fits(own))) {
    const [headings, ...rows] = table.rows;
    for (const own of rows.flatMap((row) => [...row.cells]))
      own.dataset.heading = headings.cells[own.cellIndex].textContent;
    table.classList.add("stacked");
  }
}

bind($("#pair"), "pair");
watch(["pair"], () => {
  for (const pane of $$(".pair")) pane.hidden = pane.id !== state.pair;
  fitTables();
});
followWidth($("main"), fitTables);

// The top bar takes more lines on a narrow screen, and must not cover what a link leads to.
followWidth($("nav"), () => (document.documentElement.style.scrollPaddingTop = `${$("nav").offsetHeight + 12}px`));

// A link opens at what it shows. On a reload, the browser returns to where the reader was.
addEventListener("load", () => {
  if (location.hash || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  $(sectionOf([...new URLSearchParams(location.search).keys()]) || "html")?.scrollIntoView();
});
