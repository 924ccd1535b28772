// What is known of the chosen speaker.

function nearestEntry([name, away]) {
  const index = byName.get(name);
  const isOnMap = index !== undefined;
  const click = (event) => choose(index, event.shiftKey);
  return html(
    "li",
    {},
    isOnMap ? html("button", { class: "name", click }, name) : html("span", {}, name),
    isOnMap && groupColumn && html("small", {}, groupOf(index)),
    html("small", {}, short(away)),
  );
}

function strengthLine({ strength, interval, seconds, percentiles }) {
  if (strength === null) return html("p", {}, data.noStrength);
  return html(
    "p",
    {},
    ["Strength is ", html("b", {}, strength.toFixed(2))],
    interval && ` (95% interval ${interval.map((end) => end.toFixed(2)).join(" to ")})`,
    seconds && `, from ${Math.round(seconds)} seconds of speech`,
    `. It is measured from ${data.standard}, who average 1.`,
    percentiles && ` This accent is ${percentiles}.`,
  );
}

const groupLine = ({ group }) => group && html("p", {}, html("b", {}, group[0]), " ", group[1]);

// The words and phones that lie further from the reference than chance would put them.
function markedLines(index) {
  const { words, phones, flags, furthest: ranked } = speakers[index];
  const furthest = (word) =>
    [...parts.labels.keys()]
      .filter((part) => parts.labels[part] === word)
      .sort((p, q) => deviation(index, q) - deviation(index, p))[0];
  const wordButton = (word) => [playButton(clipOf(index, furthest(word))), " "];
  const phone = ([symbol, clip]) =>
    html("span", { class: "phone" }, html("span", { class: "ipa" }, symbol), clip ? [" as in ", playButton(clip)] : []);
  if (!words.length && !phones.length) {
    const tested = parts.kind === "word" && !flags.includes("other text") ? "word or phone" : "phone";
    const found = `No ${tested} stands out from those of the ${data.yardstick}.`;
    const buttons = ranked.flatMap((clip) => [playButton(clip), " "]);
    return [
      ranked.length && html("p", { class: "marked" }, "Words that add most to the strength: ", buttons),
      html("p", {}, data.comparesParts ? found : "Single words and phones were not tested against anyone's."),
    ];
  }
  return [
    words.length && html("p", { class: "marked" }, "Words that stand out: ", words.flatMap(wordButton)),
    phones.length && html("p", {}, "Phones that stand out: ", withCommas(phones.map(phone))),
  ];
}

const flagLine = ({ flags }) =>
  flags && html("p", { class: "warning" }, "Flagged: ", html("b", {}, flags), ".");

function describe(index) {
  const speaker = speakers[index];
  const cells = speaker.cells.map(
    (text, column) => text && `${data.columns[column].name.replaceAll("_", " ")}:\u00a0${text}`,
  );
  const facts = [...cells, data.hasClusters && `cluster ${speaker.cluster}`].filter(Boolean).join(" · ");
  const heading = [
    html("button", { id: "clear", class: "button", click: () => choose(null) }, "Clear"),
    html("h3", {}, speaker.name),
    html("p", {}, html("small", {}, facts)),
  ];
  if (speaker.earlier) return [...heading, html("p", {}, "An earlier speaker. Compare them with a new one.")];
  return [
    ...heading,
    flagLine(speaker),
    strengthLine(speaker),
    groupLine(speaker),
    ...markedLines(index),
    speaker.nearest.length && html("h4", {}, "Nearest speakers"),
    html("ol", { class: "nearest" }, speaker.nearest.map(nearestEntry)),
  ];
}

const HINT = "Choose a speaker to see who is nearest to them, and to hear them.";

watch(["speaker"], () =>
  fill($("#panel"), state.speaker === null ? html("p", {}, HINT) : describe(state.speaker)),
);
set($("#map"), { keydown: (event) => event.key === "Escape" && !event.target.value && choose(null) });
