// The map. Layers are drawn in metres, with y up; pins and labels in pixels, so they keep their size.

const INK = "#1c2430";
const ARROW = "M-7 -12L11 0L-7 12Z";

class MapView {
  constructor(element, onSelect) {
    this.element = element;
    this.onSelect = onSelect;
    this.centre = [0, 0];
    this.pixelsPerMetre = 40;
    this.fitted = true;
    this.pointers = new Map();
    this.world = svg("g");
    // Kept between draws, since a picture that is made anew flickers while it is decoded.
    this.layers = { free: svg("image"), floor: svg("image"), walls: svg("image") };
    this.shapes = svg("g");
    this.pins = svg("g");
    this.world.append(...Object.values(this.layers), this.shapes);
    element.append(this.world, this.pins);
    new ResizeObserver(() => this.draw()).observe(element.parentElement);
    this.listen();
  }

  listen() {
    const element = this.element;
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, this.pixelOf(event));
      const pin = event.target.closest(".pin");
      if (pin) this.onSelect(Number(pin.dataset.id));
    });
    element.addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      element.addEventListener(end, (event) => this.pointers.delete(event.pointerId));
    }
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), this.pixelOf(event));
    });
    byId("zoom-in").onclick = () => this.zoom(1.5);
    byId("zoom-out").onclick = () => this.zoom(1 / 1.5);
    byId("zoom-fit").onclick = () => {
      this.fitted = true;
      this.draw();
    };
  }

  pixelOf(event) {
    const box = this.element.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  drag(event) {
    const from = this.pointers.get(event.pointerId);
    if (!from) return;
    const to = this.pixelOf(event);
    const other = [...this.pointers.values()].find((each) => each !== from);
    this.pointers.set(event.pointerId, to);
    const apart = (point) => Math.max(1, Math.hypot(point[0] - other[0], point[1] - other[1]));
    if (other) return this.zoom(apart(to) / apart(from), other);
    this.centre[0] -= (to[0] - from[0]) / this.pixelsPerMetre;
    this.centre[1] += (to[1] - from[1]) / this.pixelsPerMetre;
    this.fitted = false;
    this.draw();
  }

  zoom(factor, about = [this.width / 2, this.height / 2]) {
    const before = this.toPlace(about);
    this.pixelsPerMetre = Math.min(400, Math.max(0.5, this.pixelsPerMetre * factor));
    const after = this.toPlace(about);
    this.centre = this.centre.map((value, axis) => value + before[axis] - after[axis]);
    this.fitted = false;
    this.draw();
  }

  toPixel([x, y]) {
    const scale = this.pixelsPerMetre;
    return [this.width / 2 + scale * (x - this.centre[0]), this.height / 2 - scale * (y - this.centre[1])];
  }

  toPlace([left, top]) {
    const scale = this.pixelsPerMetre;
    return [this.centre[0] + (left - this.width / 2) / scale, this.centre[1] - (top - this.height / 2) / scale];
  }

  fit() {
    const { entries, possible_people, scans, radars, next_pose, floor, area_m } = this.view;
    const poses = [...scans, ...radars.map((radar) => radar.pose), next_pose].filter(Boolean);
    const places = [
      ...[...entries, ...possible_people].map((each) => each.position),
      ...poses.map((pose) => pose.position_m),
    ];
    if (area_m) places.push([area_m[0], area_m[2]], [area_m[1], area_m[3]]);
    else if (floor) places.push(floor.position_m, floor.position_m.map((low, i) => low + floor.size_m[i]));
    if (!places.length) return;
    const ends = (pick) => [0, 1].map((axis) => pick(...places.map((place) => place[axis])));
    const [low, high] = [ends(Math.min), ends(Math.max)];
    this.centre = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2];
    this.pixelsPerMetre = Math.max(0.5, Math.min(
      (this.width - 110) / Math.max(4, high[0] - low[0] + 1),
      (this.height - 120) / Math.max(4, high[1] - low[1] + 1),
    ));
  }

  show(view, selected) {
    this.view = view;
    this.selected = selected;
    for (const [name, image] of Object.entries(this.layers)) {
      const layer = view[name];
      filled(image, { visibility: layer ? "visible" : "hidden" }, []);
      if (!layer) continue;
      if (image.getAttribute("href") !== layer.picture) image.setAttribute("href", layer.picture);
      const transform = `translate(${layer.position_m}) rotate(${layer.yaw_deg})`;
      filled(image, { transform, width: layer.size_m[0], height: layer.size_m[1] }, []);
    }
    this.draw();
  }

  draw() {
    if (!this.view) return;
    ({ width: this.width, height: this.height } = this.element.getBoundingClientRect());
    if (this.fitted) this.fit();
    const scale = this.pixelsPerMetre;
    this.world.setAttribute("transform", `translate(${this.toPixel([0, 0])}) scale(${scale} ${-scale})`);
    const { entries, possible_people, area_m } = this.view;
    this.shapes.replaceChildren(...entries.filter(isOpen).map(spreadShape));
    if (area_m) {
      const [x, right, y, top] = area_m;
      this.shapes.append(svg("rect", { class: "area", x, y, width: right - x, height: top - y }));
    }
    this.pins.replaceChildren(
      ...this.grid(),
      ...this.poses(),
      ...possible_people.map(({ position }) => this.at(position,
        svg("circle", { r: 10, fill: "#fff", stroke: INK, "stroke-dasharray": "3 2" }),
        svg("text", { class: "number" }, "?"))),
      // The most urgent is drawn last, and so lies on top.
      ...this.entryPins().reverse(),
    );
  }

  at(place, ...children) {
    return svg("g", { transform: `translate(${this.toPixel(place)})` }, ...children);
  }

  *grid() {
    const step = [1, 2, 5, 10, 20, 50, 100, 200].find((metres) => metres * this.pixelsPerMetre > 55);
    const [[left, top], [right, bottom]] = [this.toPlace([0, 0]), this.toPlace([this.width, this.height])];
    for (let x = Math.ceil(left / step) * step; x < right; x += step) {
      const [pixel] = this.toPixel([x, 0]);
      yield svg("line", { class: "grid", x1: pixel, x2: pixel, y2: this.height });
      if (pixel > 45) yield svg("text", { class: "tick", x: pixel, y: this.height - 10 }, `${x} m`);
    }
    for (let y = Math.ceil(bottom / step) * step; y < top; y += step) {
      const [, pixel] = this.toPixel([0, y]);
      yield svg("line", { class: "grid", y1: pixel, y2: pixel, x2: this.width });
      yield svg("text", { class: "tick", x: 22, y: pixel }, `${y} m`);
    }
  }

  *poses() {
    const { scans, radars, next_pose } = this.view;
    const running = new Set(radars.map((radar) => radar.scan));
    for (const scan of scans.filter((each) => !running.has(each.id))) {
      yield this.arrow(scan, { fill: "#8a919c", stroke: "#fff" }, `scan ${scan.id}`);
    }
    if (next_pose) {
      const outline = { fill: "#fff", stroke: "#0072b2", "stroke-width": 2, "stroke-dasharray": "4 2" };
      yield this.arrow(next_pose, outline, "next");
    }
    for (const radar of radars.filter((each) => each.pose)) {
      const fill = ["degraded", "no_data"].includes(radar.status) ? "#c21807" : INK;
      yield this.arrow(radar.pose, { fill, stroke: "#fff" }, radarName(radar));
    }
  }

  arrow(pose, look, label) {
    const turn = `rotate(${-pose.yaw_deg}) translate(-11 0)`;
    const angle = (pose.yaw_deg * Math.PI) / 180;
    const behind = { x: -(24 + 3.6 * label.length) * Math.cos(angle), y: 29 * Math.sin(angle) };
    return this.at(pose.position_m,
      svg("path", { d: ARROW, transform: turn, ...look }),
      svg("text", { class: "label", ...behind }, label));
  }

  // A label is left out where it would lie on a pin, or on a more urgent entry's label.
  entryPins() {
    const boxAt = ([x, y], width, height) => ({ x, y, width, height });
    const meet = (a, b) =>
      Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
    const taken = this.view.entries.map((entry) => boxAt(this.toPixel(entry.position), 28, 28));
    return this.view.entries.map((entry) => {
      const [x, y] = this.toPixel(entry.position);
      const label = labelOf(entry);
      const box = [30, -30]
        .map((below) => boxAt([x, y + below], 8 * label.length, 16))
        .find((each) => !taken.some((other) => meet(each, other)));
      if (box) taken.push(box);
      return this.pin(entry, box && svg("text", { class: "label", y: box.y - y }, label));
    });
  }

  pin(entry, label) {
    const hollow = isHollow(entry);
    const pin = this.at(entry.position,
      entry.id === this.selected && svg("circle", { r: 21, fill: "none", stroke: INK, "stroke-width": 3 }),
      svg("circle", {
        r: hollow ? 13 : 16,
        fill: hollow ? "#fff" : entry.colour,
        stroke: hollow ? entry.colour : "#fff",
        "stroke-width": 2,
      }),
      svg("text", { class: "number", fill: hollow ? entry.colour : "#fff" }, String(entry.id)),
      label);
    return filled(pin, { class: "pin", "data-id": entry.id }, []);
  }
}

const isOpen = (entry) => !["rescued", "false"].includes(entry.state);
const isHollow = (entry) => entry.state === "doubtful" || !isOpen(entry);
const radarName = (radar) => radar.name.replace(/^\//, "") || "radar";

function labelOf(entry) {
  if (isHollow(entry)) return entry.state;
  const rate = entry.breathing_rate_bpm;
  return activityText(entry) + (rate === null ? "" : ` ${Math.round(rate)}/min`);
}

function spreadShape(entry) {
  const { long, short, degrees } = ellipseOf(entry.position_covariance);
  return svg("ellipse", {
    rx: long,
    ry: short,
    transform: `translate(${entry.position.slice(0, 2)}) rotate(${degrees})`,
    fill: entry.colour,
    "fill-opacity": 0.12,
    stroke: entry.colour,
    "stroke-opacity": 0.6,
  });
}
