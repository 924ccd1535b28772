// What the mouse, fingers, keys and buttons do to a plot.

const LEAST_DRAG = 4;
const ZOOM_STEP = 1.6;
const KEY_STEP = 40;
const DOUBLE_CLICK = 500; // milliseconds, the usual limit
const SETTLING = 150; // milliseconds before a view goes into the address

function pointOf(plot, event) {
  const toDrawing = plot.element.getScreenCTM().inverse();
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toDrawing);
  return [x, y];
}

function speakerAt(plot, [x, y]) {
  let [found, least] = [null, REACH];
  for (const index of plot.shown) {
    const distance = Math.hypot(plot.screen[index][0] - x, plot.screen[index][1] - y);
    if (distance < least) [found, least] = [index, distance];
  }
  return found;
}

function showTooltip(index, event) {
  const tooltip = $("#tooltip");
  tooltip.hidden = index === null;
  if (index === null) return;
  const value = valueOf(state.column, index);
  fill(tooltip, speakers[index].name, value && ` · ${value}`);
  Object.assign(tooltip.style, { left: `${event.clientX + 12}px`, top: `${event.clientY - 30}px` });
}

// One pointer drags or picks, and two pinch. After a pick, `lead` scrolls to what it shows.
function pointerGestures(plot, lead) {
  const pointers = new Map();
  let [dragged, before, leading] = [false, null, null];
  const grip = () => {
    const [a, b = a] = pointers.values();
    const middle = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    return { middle, spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  };
  return {
    pointerdown(event) {
      pointers.set(event.pointerId, pointOf(plot, event));
      dragged = pointers.size > 1;
      plot.element.setPointerCapture(event.pointerId);
    },
    pointermove(event) {
      const [at, from] = [pointOf(plot, event), pointers.get(event.pointerId)];
      const under = from ? null : speakerAt(plot, at);
      showTooltip(under, event);
      plot.element.style.cursor = under === null ? "grab" : "pointer";
      if (!from || (!dragged && Math.hypot(at[0] - from[0], at[1] - from[1]) < LEAST_DRAG)) return;
      const before = grip();
      pointers.set(event.pointerId, at);
      const after = grip();
      dragged = true;
      if (before.spread && after.spread) plot.zoom(after.spread / before.spread, before.middle);
      plot.move(after.middle[0] - before.middle[0], after.middle[1] - before.middle[1]);
    },
    click(event) {
      clearTimeout(leading);
      if (event.detail > 1) return;
      before = { speaker: state.speaker, other: state.other };
      const under = dragged ? null : speakerAt(plot, pointOf(plot, event));
      if (under === null) return;
      choose(under, event.shiftKey);
      leading = setTimeout(lead, DOUBLE_CLICK, under, event.shiftKey);
    },
    // Its first click may have picked someone, which is undone.
    dblclick(event) {
      const [{ view }, at] = [plot, pointOf(plot, event)];
      change({ ...before }, { minor: true });
      plot.view = view;
      plot.zoom(2, at);
    },
    pointerup: (event) => pointers.delete(event.pointerId),
    pointercancel: (event) => pointers.delete(event.pointerId),
    pointerleave: () => showTooltip(null),
    // A plain scroll belongs to the page. A trackpad reports a pinch as a scroll with Ctrl held.
    wheel(event) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      plot.zoom(Math.exp(-Math.max(-40, Math.min(event.deltaY, 40)) / 100), pointOf(plot, event));
    },
  };
}

// `key` is the field of the state that holds the plot's view.
function makeInteractive(plot, key, { lead, save }) {
  // Buttons and keys zoom on the chosen speaker if they are in view, and else on the middle.
  const chosenPoint = () => [plot.screen[state.speaker]].find((at) => at && plot.isInView(at));
  const zooms = {
    in: () => plot.zoom(ZOOM_STEP, chosenPoint()),
    out: () => plot.zoom(1 / ZOOM_STEP, chosenPoint()),
    reset: () => plot.reset(),
  };
  const keys = {
    ...{ "+": zooms.in, "=": zooms.in, "-": zooms.out, 0: zooms.reset },
    ArrowLeft: () => plot.move(KEY_STEP, 0),
    ArrowRight: () => plot.move(-KEY_STEP, 0),
    ArrowUp: () => plot.move(0, KEY_STEP),
    ArrowDown: () => plot.move(0, -KEY_STEP),
  };
  function keydown(event) {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  }
  set(plot.element, { ...pointerGestures(plot, lead), keydown });
  const figure = plot.element.closest("figure");
  for (const button of $$("[data-zoom]", figure)) button.onclick = zooms[button.dataset.zoom];
  $("[data-save]", figure).onclick = save;

  let timer;
  plot.afterDrawing = () => {
    plot.annotate();
    plot.element.classList.toggle("zoomed", plot.magnification > 1);
    clearTimeout(timer);
    timer = setTimeout(() => change({ [key]: plot.view }, { minor: true }), SETTLING);
  };
  watch(["speaker", "other"], () => plot.reveal(state.speaker));
  watch([key], () => state[key] !== plot.view && (plot.view = state[key]));
}

// On a narrow screen the panel lies under the map.
function showPanel() {
  const panel = $("#map aside");
  if (panel.getBoundingClientRect().top > innerHeight / 2 && innerWidth <= 896) panel.scrollIntoView();
}

function goToSpeaker(index, comparing) {
  const isNew = data.isPlacing && speakers[index].placed && !comparing;
  $(isNew ? "#speaker" : "#map").scrollIntoView();
  $(isNew ? "#shown-speaker" : "#map aside").focus({ preventScroll: true });
  if (!isNew) showPanel();
}
