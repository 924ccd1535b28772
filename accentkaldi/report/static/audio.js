// Playing a word from the run's own audio, which the page only links to.

const [clipFiles, clipStarts, clipFrames] = ["file", "start", "frames"].map((key) =>
  unpack(data.playback[key]),
);
const PADDING = 0.03; // seconds on each side, since an alignment may clip a burst
const PAUSE = 350; // milliseconds between two speakers
const player = document.body.appendChild(html("audio"));
let playerTimer;

function stopPlaying() {
  clearTimeout(playerTimer);
  player.pause();
  for (const button of $$(".playing")) button.classList.remove("playing");
}

// Each of the speakers in turn.
function play([speaker, ...later], part, button) {
  stopPlaying();
  if (speaker === undefined) return;
  const at = cell(speaker, part);
  if (!clipFrames[at]) {
    tell(`The recording of ${speakers[speaker].name} is with the earlier run.`);
    return play(later, part, button);
  }
  const { files, frameSeconds } = data.playback;
  const start = Math.max(clipStarts[at] * frameSeconds - PADDING, 0);
  const end = (clipStarts[at] + clipFrames[at]) * frameSeconds + PADDING;
  const stopAtEnd = () => {
    if (player.currentTime < end && !player.ended) return (playerTimer = setTimeout(stopAtEnd, 5));
    stopPlaying();
    if (later.length) playerTimer = setTimeout(() => play(later, part, button), PAUSE);
  };
  button.classList.add("playing");
  player.src = `${files[clipFiles[at]].split("/").map(encodeURIComponent).join("/")}#t=${start.toFixed(3)}`;
  player.play().then(stopAtEnd, (error) => {
    if (error.name === "AbortError") return; // another word was clicked first
    stopPlaying();
    tell("The recording was not found. Words play when this page is in its run's folder.");
  });
}
