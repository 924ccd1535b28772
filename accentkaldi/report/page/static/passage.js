// The passage, with each word shaded: against the reference, or between two speakers.

const DARKEST_DIFFERENCE = 1.5;
const MOST_DIFFERENT = 5;
const shade = (share) => `rgb(230 125 0 / ${0.85 * Math.min(Math.max(share, 0), 1)})`;

// With no `darkest`, they are only there to be heard.
function shadedParts(values, darkest, readers) {
  const words = values.map((value, part) => {
    const look = { class: parts.kind === "word" ? "word" : "word ipa" };
    if (value === null)
      return html("button", { ...look, disabled: "", title: "not found" }, parts.labels[part]);
    const shading = darkest && { style: `background: ${shade((value - 1) / (darkest - 1))}`, title: value.toFixed(2) };
    const click = (event) => play(readers.map((reader) => clipOf(reader, part)), event.target);
    return html("button", { ...look, ...shading, click }, parts.labels[part]);
  });
  const where = readers.length > 1 ? "one of the two speakers' recordings" : "the recording";
  const lost = `A ${parts.kind} that is struck out was not found in ${where}, though it may have been said.`;
  return [
    html("div", { class: "words" }, words.flatMap((word) => [word, " "])),
    values.includes(null) && html("p", { class: "lost" }, html("small", {}, lost)),
  ];
}

function shadeKey(darkest) {
  const ramp = html("span", {
    class: "ramp",
    style: `background: linear-gradient(90deg, white, ${shade(1)})`,
  });
  return html("p", {}, html("small", {}, "usual", ramp, `${darkest} times as far`));
}

function againstReference(speaker) {
  const values = parts.labels.map((_, part) => deviation(speaker, part));
  if (speakers[speaker].earlier) return [];
  if (values.every((value) => value === null)) return []; // they say another text
  const darkest = data.comparesParts && parts.darkest;
  return [
    html("h4", {}, darkest ? `Distance from the ${data.yardstick}` : `Their ${parts.kind}s`),
    ...shadedParts(values, darkest, [speaker]),
    darkest && shadeKey(darkest),
    html("p", {}, html("small", {}, `Click a ${parts.kind} to hear it.`)),
  ];
}

// Their true distance, its rank among the first speaker's, and what is usual.
function howFar(a, b) {
  const [own, { usual }] = [distance(a, b), data.distances];
  const typical = [
    usual.nearest !== null && `${short(usual.nearest)} for nearest neighbours`,
    usual.same_group !== null && `${short(usual.same_group)} within a group`,
    usual.any_pair !== null && `${short(usual.any_pair)} for any pair`,
  ].filter(Boolean);
  if (own === null) return html("p", {}, "The page holds no distance for this pair.");
  const others = [...speakers.keys()].filter((i) => i !== a && i !== b).map((i) => distance(a, i));
  const nearer = others.filter((other) => other !== null && other < own).length;
  const rank = ` ${nearer} of the other ${others.length} are nearer to ${speakers[a].name}.`;
  return html(
    "p",
    { id: "how-far" },
    ["Their distance is ", html("b", {}, short(own)), "."],
    !others.includes(null) && rank,
    typical.length && ` Typical distances are ${typical.join(", ")}.`,
  );
}

function betweenSpeakers(a, b) {
  const values = parts.labels.map((_, part) => difference(a, b, part));
  const shared = [...values.keys()].filter((part) => values[part] !== null);
  const heading = [html("h4", {}, `${speakers[a].name} against ${speakers[b].name}`), howFar(a, b)];
  if (!shared.length) return [...heading, html("p", {}, `They have no ${parts.kind} in common.`)];
  const row = (part) =>
    html(
      "tr",
      {},
      html("td", {}, parts.labels[part]),
      [a, b].map((own) => html("td", {}, playButton(clipOf(own, part), speakers[own].name))),
    );
  const furthest = shared.sort((p, q) => values[q] - values[p]).slice(0, MOST_DIFFERENT);
  return [
    ...heading,
    ...shadedParts(values, DARKEST_DIFFERENCE, [a, b]),
    shadeKey(DARKEST_DIFFERENCE),
    html("h4", {}, `The ${parts.kind}s that differ most, roughly`),
    html("table", { class: "differences" }, furthest.map(row)),
  ];
}

watch(["speaker", "other"], () => {
  const { speaker, other } = state;
  if (speaker === null) return fill($("#passage"));
  const isAlone = other === null || other === speaker;
  fill($("#passage"), isAlone ? againstReference(speaker) : betweenSpeakers(speaker, other));
});
