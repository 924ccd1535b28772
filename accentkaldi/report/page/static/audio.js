// Playing a word from the run's own audio, which the page only links to.

const [clipFiles, clipStarts, clipFrames] = ["file", "start", "frames"].map((key) =>
  unpack(data.playback[key]),
);
const PADDING = 0.03; // seconds on each side, since an alignment may clip a burst
const PAUSE = 350; // milliseconds between two speakers
const player = document.body.appendChild(html("audio"));
let playerTimer;
let turn = 0; // rises whenever playing stops, so that a recording which comes late is dropped
let fetched = {};

// A browser cannot seek in a file from a server that ignores Range, so it gets the whole file.
async function sourceOf(path) {
  if (location.protocol === "file:") return path;
  if (fetched.path === path) return fetched.source;
  const response = await fetch(path);
  if (!response.ok) throw new Error(response.statusText);
  const source = URL.createObjectURL(await response.blob());
  URL.revokeObjectURL(fetched.source);
  fetched = { path, source };
  return source;
}

function stopPlaying() {
  turn++;
  clearTimeout(playerTimer);
  player.pause();
  for (const button of $$(".playing")) button.classList.remove("playing");
}

// A clip is a word and then its file, start and length.
function clipOf(speaker, part) {
  const at = cell(speaker, part);
  return [parts.labels[part], clipFiles[at], clipStarts[at], clipFrames[at]];
}

// Each of the clips in turn.
async function play([clip, ...later], button) {
  stopPlaying();
  if (!clip) return;
  const [, file, first, frames] = clip;
  if (!frames) {
    tell("An earlier speaker's recording is with the earlier run.");
    return play(later, button);
  }
  const { files, frameSeconds } = data.playback;
  const start = Math.max(first * frameSeconds - PADDING, 0);
  const end = (first + frames) * frameSeconds + PADDING;
  const stopAtEnd = () => {
    if (player.currentTime < end && !player.ended) return (playerTimer = setTimeout(stopAtEnd, 5));
    stopPlaying();
    if (later.length) playerTimer = setTimeout(() => play(later, button), PAUSE);
  };
  button.classList.add("playing");
  const own = turn;
  try {
    const source = await sourceOf(files[file].split("/").map(encodeURIComponent).join("/"));
    if (own !== turn) return;
    player.src = `${source}#t=${start.toFixed(3)}`;
    await player.play();
    stopAtEnd();
  } catch {
    if (own !== turn) return; // another word was clicked first
    stopPlaying();
    tell("The recording was not found. Words play when this page is in its run's folder.");
  }
}

const playButton = (clip, label = clip[0]) =>
  html("button", { class: "play", click: (event) => play([clip], event.target) }, `▶ ${label}`);
