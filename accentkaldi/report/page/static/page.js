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

// A table that does not fit becomes a list, in which each cell carries its heading.
function fitTables() {
  const tables = $$("table:not(.matrix)").filter((table) => $("th", table));
  for (const table of tables) table.classList.remove("stacked");
  for (const table of tables.filter((own) => own.offsetWidth > own.parentNode.clientWidth + 1)) {
    const [headings, ...rows] = table.rows;
    for (const own of rows.flatMap((row) => [...row.cells]))
      own.dataset.heading = headings.cells[own.cellIndex].textContent;
    table.classList.add("stacked");
  }
}

bind($("#pair"), "pair");
watch(["pair"], () => {
  for (const pane of $$(".pair")) pane.hidden = pane.id !== state.pair;
  drawShifts($(".pair:not([hidden]) [data-shifts]"));
  fitTables();
});
followWidth($("main"), fitTables);

// A link opens at what it shows. On a reload, the browser returns to where the reader was.
addEventListener("load", () => {
  if (location.hash || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  $(sectionOf([...new URLSearchParams(location.search).keys()]) || "html")?.scrollIntoView();
});
