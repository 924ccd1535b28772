// The speaker tree, with a full row for every name. Nodes are the leaves, then the joins.

const ROW = 17;
const TREE = { width: 0, left: 26, right: 0, top: 44, axis: 30 }; // the names lie beyond `right`
const CHOSEN = { "font-weight": "bold", fill: "#00629b", class: "chosen" };
const LETTER = 6.7; // pixels

// The joins whose leaves are all wanted, and the row of each node that remains.
function pruned(isWanted) {
  const { children, places } = data.tree;
  const trainingSpeakers = [...speakers.keys()].slice(0, children.length + 1);
  const leaves = trainingSpeakers.filter(isWanted).sort((a, b) => places[a] - places[b]);
  const rows = new Map(leaves.map((leaf, row) => [leaf, row]));
  const joins = [];
  children.forEach((pair, step) => {
    const kept = pair.filter((child) => rows.has(child));
    if (!kept.length) return;
    const node = trainingSpeakers.length + step;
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
  LETTER * speakers[leaf].name.length > TREE.width - TREE.right - 14 && {
    textLength: TREE.width - TREE.right - 14,
    lengthAdjust: "spacingAndGlyphs",
  };

const isInPart = (index) => !state.cluster || speakers[index].cluster === Number(state.cluster);

function drawTree() {
  const { leaves, joins, rows } = pruned(isInPart);
  const { heights } = data.tree;
  const x = (node) => treeX(heights[node]);
  const y = (node) => TREE.top + ROW * rows.get(node);
  const forks = joins.map(
    ({ node, pair: [a, b] }) => `M${x(a)} ${y(a)}H${x(node)}V${y(b)}H${x(b)}`,
  );
  const supports = joins
    .filter(({ node, support }) => support && node < heights.length - 1)
    .map(({ node, support }) => svg("text", { x: x(node) - 2, y: y(node) - 3 }, String(support)));
  const [looks, matches] = [looksBy(state.column), queryTest()];
  const names = leaves.flatMap((leaf) => [
    svg("path", { ...looks(leaf), transform: `translate(${TREE.right} ${y(leaf)}) scale(4.5)` }),
    svg(
      "text",
      { x: TREE.right + 10, y: y(leaf) + 4, "data-speaker": leaf, opacity: matches(leaf) ? 1 : 0.3, ...squeezed(leaf) },
      speakers[leaf].name,
    ),
  ]);
  set(
    fill($("#tree-plot")),
    sized(TREE.width, TREE.top + ROW * leaves.length),
    treeAxis(),
    svg("path", { d: forks.join(""), fill: "none", stroke: "#333" }),
    svg("g", { "font-size": 10, fill: "#5d666e", "text-anchor": "end", ...HALO }, supports),
    svg("g", {}, names),
  );
  // A copy of the axis stays in view while the tree scrolls under it.
  set(fill($("#tree-axis")), sized(TREE.width, TREE.axis), treeAxis());
  fill($("#tree .legend"), legendRows(state.column, leaves).map(legendEntry));
  showChosenLeaf();
  if (state.query.trim()) scrollToLeaf(leaves.find(matches));
}

function scrollToLeaf(index) {
  const box = $("#tree-box");
  const top = $(`[data-speaker="${index}"]`, box)?.getBoundingClientRect().top;
  if (top !== undefined) box.scrollTop += top - box.getBoundingClientRect().top - box.clientHeight / 2;
}

function showChosenLeaf() {
  const box = $("#tree-box");
  // By attributes, which a saved copy keeps.
  for (const name of Object.keys(CHOSEN)) $(".chosen", box)?.removeAttribute(name);
  const leaf = $(`[data-speaker="${state.speaker}"]`, box);
  if (!leaf) return;
  set(leaf, CHOSEN);
  scrollToLeaf(state.speaker);
}

if ($("#tree-plot")) {
  const longest = Math.max(13, ...speakers.map(({ name }) => name.length));
  followWidth($("#tree-box"), (width) => {
    Object.assign(TREE, { width, right: Math.max(width - LETTER * longest - 16, width / 2) });
    drawTree();
  });
  $("#tree [data-save]").onclick = () => {
    const more = $("#tree-plot .chosen") ? [{ label: "bold blue name: chosen" }] : [];
    if (state.query.trim()) more.push({ label: `pale: not “${state.query}”` });
    saveSvg(withKey($("#tree-plot"), state.column, pruned(isInPart).leaves, more), "speaker_tree");
  };
  bind($("#tree-part"), "cluster");
  watch(["column", "cluster", "query"], drawTree);
  watch(["speaker"], showChosenLeaf);
}
