// The list. A card outlives each update, so that a note being typed is not disturbed.

const MARKS = { confirmed: "Confirmed", rescued: "Rescued", false: "False" };
// A slower change of rate, in breaths a minute each minute, is within the radar's error.
const STEADY_WITHIN = 0.5;

class Card {
  // `send` is null in a saved report, where nothing can be marked.
  constructor(id, onSelect, send) {
    this.facts = html("div", { class: "facts", tabindex: 0 });
    this.element = html("li", { "data-id": id }, this.facts);
    // On the card, since what is inside it may be redrawn between a press and its release.
    this.facts.onpointerup = () => onSelect(id);
    onEnter(this.facts, () => onSelect(id));
    if (send) this.addControls((change) => send({ id, ...change }));
  }

  addControls(send) {
    const refusal = html("div", { class: "refusal", role: "alert" });
    const change = async (values) => {
      refusal.textContent = "";
      try {
        await send(values);
        if ("note" in values) this.typing = false;
      } catch (error) {
        refusal.textContent = `Not saved: ${error.message}`;
      }
    };
    this.buttons = Object.entries(MARKS).map(([mark, label]) => {
      const button = html("button", { "data-mark": mark }, label);
      button.onclick = () => change({ mark: this.state === mark ? "" : mark });
      return button;
    });
    this.note = html("input", { placeholder: "Note", "aria-label": "Note", maxlength: 1000 });
    const save = html("button", { class: "save" }, "Save note");
    save.onclick = () => change({ note: this.note.value });
    this.note.oninput = () => (this.typing = true);
    onEnter(this.note, () => save.click());
    this.element.append(html("div", { class: "controls" }, ...this.buttons, this.note, save, refusal));
  }

  show(entry, nowS, selected) {
    this.state = entry.state;
    this.element.className = `entry ${entry.state}${selected ? " selected" : ""}`;
    this.element.style.setProperty("--colour", entry.colour);
    const agoS = nowS - entry.last_seen_s;
    const scans = (ids) => `scan${ids.length > 1 ? "s" : ""} ${ids.join(", ")}`;
    const details = [
      `${placeText(entry.position)} ± ${ellipseOf(entry.position_covariance).long.toFixed(1)}`,
      agoS < 3 ? "in sight" : `last seen ${durationText(agoS)} ${this.note ? "ago" : "before the end"}`,
      entry.roaming && "on the move",
      `seen by ${scans(entry.seen_by)}`,
      entry.missed_by.length && `missed by ${scans(entry.missed_by)}`,
    ];
    this.facts.replaceChildren();
    filled(this.facts, {}, [
      html("span", { class: "badge" }, String(entry.id)),
      html("div", { class: "title" },
        activityText(entry),
        entry.state !== "likely" && html("span", { class: "state" }, entry.state)),
      rateElement(entry),
      ...entry.remarks.map((remark) => html("p", { class: "remark" }, remark)),
      isOpen(entry) && !entry.roaming && traceElement(entry),
      html("p", { class: "detail" }, details.filter(Boolean).join(" · ")),
      entry.note && html("p", { class: "note" }, entry.note),
    ]);
    if (!this.note) return;
    for (const button of this.buttons) {
      button.setAttribute("aria-pressed", button.dataset.mark === entry.state);
    }
    if (!this.typing && this.note.value !== entry.note) this.note.value = entry.note;
  }
}

function rateElement({ breathing_rate_bpm: rate, breathing_trend_bpm_per_min: trend }) {
  // No rate never means that the person is not breathing.
  if (rate === null) return html("div", { class: "rate" }, html("small", {}, "rate not measured"));
  let change = "";
  if (trend !== null) change = Math.abs(trend) < STEADY_WITHIN ? ", steady" : trend > 0 ? ", rising" : ", falling";
  return html("div", { class: "rate" },
    html("b", {}, String(Math.round(rate))), html("small", {}, ` /min${change}`));
}

function traceElement({ trace_percent: trace, trace_step_s: stepS }) {
  if (trace.length < 2) return null;
  const box = { viewBox: `0 -110 ${trace.length - 1} 220`, preserveAspectRatio: "none" };
  return svg("svg", { class: "trace", role: "img", ...box },
    svg("title", {}, `The chest's movement over ${durationText(trace.length * stepS)}`),
    svg("polyline", { points: trace.map((value, index) => `${index},${-value}`).join(" ") }));
}

class ListView {
  constructor(element, onSelect, send) {
    this.element = element;
    this.cards = new Map();
    this.newCard = (id) => new Card(id, onSelect, send);
  }

  show(view, selected) {
    // Ids start again when a real search takes over from a simulated one.
    const ids = new Set(view.simulated === this.simulated ? view.entries.map(({ id }) => id) : []);
    this.simulated = view.simulated;
    for (const [id, card] of this.cards) {
      if (ids.has(id)) continue;
      card.element.remove();
      this.cards.delete(id);
    }
    const held = this.cards.get(selected)?.element;
    const heldTop = held?.offsetTop;
    for (const entry of view.entries) {
      if (!this.cards.has(entry.id)) this.cards.set(entry.id, this.newCard(entry.id));
      this.cards.get(entry.id).show(entry, view.time_s, entry.id === selected);
    }
    this.order(view.entries.map(({ id }) => this.cards.get(id).element), held);
    // The chosen card's buttons stay under the finger, however the list grows above it.
    if (held && selected === this.selected) this.element.parentElement.scrollTop += held.offsetTop - heldTop;
    this.selected = selected;
  }

  // Moves the others around `held`, since an element that is moved loses the keyboard's focus.
  order(elements, held) {
    if (elements.every((element, index) => element === this.element.children[index])) return;
    const place = elements.indexOf(held);
    if (place < 0) return this.element.append(...elements);
    held.before(...elements.slice(0, place));
    held.after(...elements.slice(place + 1));
  }

  reveal(id) {
    this.cards.get(id)?.element.scrollIntoView({ block: "nearest" });
  }
}
