// The speaker tree, with a full row for every name. Nodes are the leaves, then the joins.

const ROW = 17;
const TREE = { width: 560, left: 26, right: 370, top: 44 };

// The joins whose leaves are all wanted, and the row of each node that remains.
function pruned(isWanted) {
  const { children, places } = data.tree;
  const landmarks = [...speakers.keys()].slice(0, children.length + 1);
  const leaves = landmarks.filter(isWanted).sort((a, b) => places[a] - places[b]);
  const rows = new Map(leaves.map((leaf, row) => [leaf, row]));
  const joins = [];
  children.forEach((pair, step) => {
    const kept = pair.filter((child) => rows.has(child));
    if (!kept.length) return;
    const node = landmarks.length + step;
    rows.set(node, kept.reduce((sum, child) => sum + rows.get(child), 0) / kept.length);
    if (kept.length === 2) joins.push({ node, pair, support: data.tree.support[step] });
  });
  return { leaves, joins, rows };
}

const treeX = (height) => TREE.right - height * (TREE.right - TREE.left);

function treeAxis() {
  const { ticks } = data.tree;
  const marks = ticks.map(([height]) => `M${treeX(height)} 26v-4`).join("");
  return svg(
    "g",
    { "font-size": 11, fill: "#5d666e" },
    svg("path", { d: `M${TREE.left} 26H${TREE.right}${marks}`, stroke: "#5d666e" }),
    ticks.map(([height, label]) =>
      svg("text", { x: treeX(height), y: 18, "text-anchor": "middle" }, label),
    ),
    svg("text", { x: TREE.right + 10, y: 18 }, "Ward distance"),
  );
}

// A long name is narrowed to fit, since its end may be what tells it apart.
const squeezed = (leaf) =>
  speakers[leaf].name.length > 26 && { textLength: 176, lengthAdjust: "spacingAndGlyphs" };

function drawTree() {
  const cluster = $("#tree-part").value;
  const { leaves, joins, rows } = pruned(
    (index) => !cluster || speakers[index].cluster === Number(cluster),
  );
  const { heights } = data.tree;
  const x = (node) => treeX(heights[node]);
  const y = (node) => TREE.top + ROW * rows.get(node);
  const forks = joins.map(
    ({ node, pair: [a, b] }) => `M${x(a)} ${y(a)}H${x(node)}V${y(b)}H${x(b)}`,
  );
  const supports = joins
    .filter(({ node, support }) => support && node < heights.length - 1)
    .map(({ node, support }) => svg("text", { x: x(node) - 2, y: y(node) - 3 }, String(support)));
  const looks = looksBy(state.column);
  const names = leaves.flatMap((leaf) => [
    svg("path", { ...looks(leaf), transform: `translate(${TREE.right} ${y(leaf)}) scale(4.5)` }),
    svg(
      "text",
      { x: TREE.right + 10, y: y(leaf) + 4, "data-speaker": leaf, ...squeezed(leaf) },
      speakers[leaf].name,
    ),
  ]);
  set(
    fill($("#tree-plot")),
    {
      viewBox: `0 0 ${TREE.width} ${TREE.top + ROW * leaves.length}`,
      "font-family": FONT,
      "font-size": 12.5,
    },
    treeAxis(),
    svg("path", { d: forks.join(""), fill: "none", stroke: "#333" }),
    svg("g", { "font-size": 9.5, fill: "#5d666e", "text-anchor": "end", ...HALO }, supports),
    svg("g", {}, names),
  );
}

function showChosenLeaf() {
  const box = $("#tree-box");
  $(".chosen", box)?.classList.remove("chosen");
  const leaf = $(`[data-speaker="${state.speaker}"]`, box);
  if (!leaf) return;
  leaf.classList.add("chosen");
  box.scrollTop +=
    leaf.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
}

if ($("#tree-plot")) {
  $("#tree-part").onchange = drawTree;
  $("#tree [data-save]").onclick = () => saveSvg(withLegend($("#tree-plot")), "speaker_tree");
  watch(["column"], drawTree);
  watch(["speaker"], showChosenLeaf);
}
