// The speaker tree, with a full row for every name. Nodes are the leaves, then the joins.

const ROW = 17;
const TREE = { width: 560, left: 26, right: 370, top: 44 };

// The joins whose leaves are all wanted, and the row of each node that remains.
function pruned(isWanted) {
  const { children, places } = data.tree;
  const leaves = [...speakers.keys()].filter(isWanted).sort((a, b) => places[a] - places[b]);
  const rows = new Map(leaves.map((leaf, row) => [leaf, row]));
  const joins = [];
  children.forEach((pair, step) => {
    const kept = pair.filter((child) => rows.has(child));
    if (!kept.length) return;
    const node = speakers.length + step;
    rows.set(node, kept.reduce((sum, child) => sum + rows.get(child), 0) / kept.length);
    if (kept.length === 2) joins.push({ node, pair, support: data.tree.support[step] });
  });
  return { leaves, joins, rows };
}

function treeAxis(low, high, x) {
  const step = 10 ** Math.floor(Math.log10((high - low) / 2));
  const spacing = step * [1, 2, 5, 10].find((times) => (high - low) / (step * times) <= 6);
  const ticks = [];
  for (let tick = Math.ceil(low / spacing); tick * spacing <= high; tick++) {
    const value = Number((tick * spacing).toPrecision(6));
    ticks.push(
      svg("path", { d: `M${x(value)} 26v-4`, stroke: "#5d666e" }),
      svg("text", { x: x(value), y: 18, "text-anchor": "middle" }, String(value)),
    );
  }
  const line = svg("path", { d: `M${TREE.left} 26H${TREE.right}`, stroke: "#5d666e" });
  return svg("g", { "font-size": 11, fill: "#5d666e" }, line, ticks, svg("text", { x: TREE.right + 22, y: 18 }, "Ward distance"));
}

function drawTree() {
  const cluster = $("#tree-part").value;
  const { leaves, joins, rows } = pruned((index) => !cluster || speakers[index].cluster === Number(cluster));
  const { heights } = data.tree;
  // The axis starts just below the lowest join, so that the branching gets the room.
  const [lowest, highest] = joins.length ? extent(joins.map(({ node }) => heights[node])) : [0, 1];
  const [low, high] = [0.9 * lowest, highest || 1];
  const x = (height) => TREE.right - (Math.max(height - low, 0) / (high - low)) * (TREE.right - TREE.left);
  const y = (node) => TREE.top + ROW * rows.get(node);
  const forks = joins.map(
    ({ node, pair: [a, b] }) => `M${x(heights[a])} ${y(a)}H${x(heights[node])}V${y(b)}H${x(heights[b])}`,
  );
  const supports = joins
    .filter(({ node, support }) => support && node < heights.length - 1)
    .map(({ node, support }) => svg("text", { x: x(heights[node]) - 2, y: y(node) - 3 }, String(support)));
  const looks = looksBy(state.column);
  const names = leaves.flatMap((leaf) => [
    svg("path", { ...looks(leaf), transform: `translate(${TREE.right} ${y(leaf)}) scale(4.5)` }),
    svg("text", { x: TREE.right + 10, y: y(leaf) + 4, "data-speaker": leaf }, speakers[leaf].name),
  ]);
  set(
    fill($("#tree-plot")),
    { viewBox: `0 0 ${TREE.width} ${TREE.top + ROW * leaves.length}`, "font-family": FONT, "font-size": 12.5 },
    treeAxis(low, high, x),
    svg("path", { d: forks.join(""), fill: "none", stroke: "#333" }),
    svg("g", { "font-size": 9.5, fill: "#5d666e", "text-anchor": "end" }, supports),
    svg("g", {}, names),
  );
}

function showChosenLeaf() {
  const box = $("#tree-box");
  $(".chosen", box)?.classList.remove("chosen");
  const leaf = $(`[data-speaker="${state.speaker}"]`, box);
  if (!leaf) return;
  leaf.classList.add("chosen");
  box.scrollTop += leaf.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
}

if ($("#tree-plot")) {
  $("#tree-part").onchange = drawTree;
  $("#tree [data-save]").onclick = () => saveSvg(withLegend($("#tree-plot")), "speaker_tree");
  watch(["column"], drawTree);
  watch(["speaker"], showChosenLeaf);
}
