// The section on one speaker. It follows the map; after `place` it shows only new speakers.

const describable = [...speakers.keys()].filter((i) => !data.isPlacing || speakers[i].placed);
let shownSpeaker = null;

function showSpeaker() {
  const isChosen = describable.includes(state.speaker);
  if (isChosen || (!data.isPlacing && speakers.length > 1)) shownSpeaker = state.speaker;
  else shownSpeaker ??= describable[0] ?? null;
  $("#shown-speaker").value = shownSpeaker ?? "";
  $("#speaker .columns").hidden = shownSpeaker === null;
  if (shownSpeaker === null) return;
  const width = Math.min($("#speaker-vowels").clientWidth, 620);
  const speaker = speakers[shownSpeaker];
  fill($("#speaker-vowels"), sounds ? speakerVowels(shownSpeaker, width) : []);
  fill($("#speaker-standing"), standingChart(shownSpeaker, width));
  fill(
    $("#speaker-sounds"),
    [flagLine(speaker), ...markedLines(shownSpeaker)],
    sounds && [...unusualSounds(shownSpeaker), soundTable(shownSpeaker)],
  );
}

set(
  $("#shown-speaker"),
  { change: ({ target }) => choose(target.value ? Number(target.value) : null) },
  !data.isPlacing && html("option", { value: "" }, "choose one"),
  describable.map((value) => html("option", { value }, speakers[value].name)),
).parentElement.hidden = describable.length < 2;

watch(["speaker"], showSpeaker);
followWidth($("#speaker"), showSpeaker);
