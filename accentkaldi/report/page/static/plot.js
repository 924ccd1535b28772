// A scatter plot of speakers that can be zoomed, dragged and clicked. Both maps are one.

const MOST_ZOOM = 200;
const REACH = 14; // how near a click must be, in pixels
const MOST_LABELS = 60;

class Plot {
  // `places` holds [x, y, nudge x, nudge y] for each speaker, or null, with y upwards.
  // `bounds` is [left, bottom, right, top], and `ground` is drawn beneath, in the same units.
  constructor(element, { places, bounds, radius, margin = 0, ground = null }) {
    Object.assign(this, { element, places, bounds, radius, margin, ground, size: [1, 1] });
    this.shown = [...places.keys()].filter((index) => places[index]);
    this.marks = places.map(() => svg("path"));
    this.overlay = svg("g");
    const outline = { stroke: ground ? "#333" : "white", "stroke-width": 0.12 };
    const marks = this.shown.map((index) => this.marks[index]);
    set(element, {}, ground, svg("g", outline, marks), this.overlay);
    this.reset();
  }

  resize(width, height) {
    this.size = [width, Math.round(height)];
    set(this.element, sized(...this.size));
    this.draw();
  }

  // Pixels to a unit of the places. At a magnification of 1, everything is in view.
  get scale() {
    const [left, bottom, right, top] = this.bounds;
    const [width, height] = this.size.map((side) => side - 2 * this.margin * this.size[1]);
    return this.magnification / (Math.max((right - left) / width, (top - bottom) / height) || 1);
  }

  // The magnification and the centre as text, which is empty if everything is in view.
  get view() {
    const numbers = [this.magnification, ...this.centre].map((value) => +value.toPrecision(6));
    return this.magnification === 1 ? "" : numbers.join("_");
  }

  set view(text) {
    const [magnification, x, y] = text.split("_").map(Number);
    if (!(magnification > 1 && Number.isFinite(x + y))) return this.reset();
    this.magnification = Math.min(magnification, MOST_ZOOM);
    this.centre = [x, y];
    this.move(0, 0);
  }

  reset() {
    const [left, bottom, right, top] = this.bounds;
    this.magnification = 1;
    this.centre = [(left + right) / 2, (bottom + top) / 2];
    this.draw();
  }

  toScreen([x, y, nudgeX = 0, nudgeY = 0], scale = this.scale) {
    return [
      this.size[0] / 2 + (x - this.centre[0]) * scale + 2 * this.radius * nudgeX,
      this.size[1] / 2 - (y - this.centre[1]) * scale - 2 * this.radius * nudgeY,
    ];
  }

  isInView([x, y]) {
    return x >= 0 && y >= 0 && x <= this.size[0] && y <= this.size[1];
  }

  move(right, down) {
    if (this.magnification === 1) return;
    const [left, bottom, ...far] = this.bounds;
    const wanted = [this.centre[0] - right / this.scale, this.centre[1] + down / this.scale];
    this.centre = [left, bottom].map((near, axis) =>
      Math.min(Math.max(wanted[axis], near), far[axis]),
    );
    this.draw();
  }

  // The point under [x, y] stays there.
  zoom(factor, [x, y] = this.size.map((side) => side / 2)) {
    const magnification = Math.min(Math.max(this.magnification * factor, 1), MOST_ZOOM);
    if (magnification < 1.001) return this.reset();
    const growth = magnification / this.magnification - 1;
    this.magnification = magnification;
    this.move((this.size[0] / 2 - x) * growth, (this.size[1] / 2 - y) * growth);
  }

  reveal(index) {
    if (!this.places[index] || this.isInView(this.screen[index])) return this.annotate();
    this.centre = this.places[index].slice(0, 2);
    this.draw();
  }

  paint(looks, isBright = () => true) {
    for (const index of this.shown) {
      set(this.marks[index], { ...looks(index), "fill-opacity": isBright(index) ? 1 : 0.12 });
    }
    this.bright = this.shown.filter(isBright);
    this.draw();
  }

  drawnRadius() {
    return this.ground ? this.radius : this.radius * Math.min(this.magnification ** 0.25, 1.6);
  }

  draw() {
    const { scale } = this;
    this.screen = this.places.map((place) => place && this.toScreen(place, scale));
    const radius = this.drawnRadius();
    for (const index of this.shown) {
      const [x, y] = this.screen[index].map((value) => value.toFixed(1));
      this.marks[index].setAttribute(
        "transform",
        `translate(${x} ${y}) scale(${radius.toFixed(2)})`,
      );
    }
    const [x, y] = this.toScreen([0, 0]);
    this.ground?.setAttribute("transform", `translate(${x} ${y}) scale(${scale} ${-scale})`);
    this.afterDrawing?.();
  }

  // Rings for the chosen and the new speakers, and as many names as there is room for.
  annotate() {
    const radius = this.drawnRadius();
    const visible = (index) => this.screen[index] && this.isInView(this.screen[index]);
    const chosen = [state.speaker, state.other].filter(visible);
    const placed = this.shown.filter((index) => data.isPlacing && speakers[index].placed);
    const ringed = [...new Set([...chosen, ...placed.filter(visible)])];
    const rings = ringed.map((index) => {
      const [cx, cy] = this.screen[index];
      const weight = chosen.includes(index) ? 2.5 : 1.2;
      return svg("circle", {
        cx,
        cy,
        r: radius + 4,
        fill: "none",
        stroke: "black",
        "stroke-width": weight,
      });
    });
    const zoomedOutGround = this.ground && this.magnification === 1;
    const others = zoomedOutGround ? [] : (this.bright ?? []).filter(visible);
    const fit = others.length <= Math.min(MOST_LABELS, this.size[0] / 12);
    const named = new Set([...ringed, ...(fit ? others : [])]);
    fill(this.overlay, rings, this.labels([...named].slice(0, MOST_LABELS), ringed, radius));
  }

  labels(wanted, bold, radius) {
    const overlap = (a, b) =>
      a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 12;
    const dots = wanted.map((i) => ({
      x: this.screen[i][0] - radius,
      y: this.screen[i][1],
      width: 2 * radius,
    }));
    const taken = [];
    return wanted.map((index) => {
      const { name } = speakers[index];
      const [x, y] = this.screen[index];
      const always = bold.includes(index);
      const [gap, width] = [radius + (always ? 8 : 3), 6.6 * name.length];
      const sides = [x + gap, x - gap - width]
        .map((left) => ({ x: left, y, width }))
        .filter((side) => side.x > 0 && side.x + width < this.size[0]);
      const clearOf = (obstacles) =>
        sides.find((side) => !obstacles.some((other) => overlap(side, other)));
      const box = clearOf([...taken, ...dots]) ?? (always && clearOf(taken));
      if (!box) return null;
      taken.push(box);
      const place = box.x > x ? { x: x + gap } : { x: x - gap, "text-anchor": "end" };
      const look = always ? { "font-weight": "bold" } : { fill: "#4a5259" };
      return svg("text", { ...place, y: y + 4, ...HALO, ...look }, name);
    });
  }
}
