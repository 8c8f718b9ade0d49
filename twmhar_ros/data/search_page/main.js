// Joins the map and the list, and follows the server.

const POLL_MS = 1000;
// The search makes a new view each second, so this much silence is no hiccup.
const STALE_AFTER_S = 3;
const STATUS_TEXT = {
  ok: "scanning",
  warming_up: "scanning",
  sensor_moving: "moving",
  degraded: "cannot see properly",
  no_data: "no data",
};

const saved = JSON.parse(byId("view").textContent);
const map = new MapView(byId("map"), select);
const list = new ListView(byId("entries"), select, saved ? null : sendMark);
const link = { askedMs: 0, heardMs: null, madeMs: null, refusal: "" };
let view = null;
let selected = null;

function select(id) {
  selected = id;
  show(view);
  list.reveal(id);
}

function show(next) {
  view = next;
  document.title = `${view.simulated ? "SIMULATED: " : ""}${view.summary}`;
  byId("simulated").hidden = !view.simulated;
  byId("summary").textContent = view.summary;
  byId("problems").replaceChildren(...view.problems.map((problem) => html("li", {}, problem)));
  const note = (name, text) => html("li", {}, html("b", {}, `${name}: `), text);
  const next_pose = view.next_pose;
  byId("notes").replaceChildren();
  filled(byId("notes"), {}, [
    ...view.possible_people.map(({ position }) => note("Possible person", placeText(position))),
    ...view.radars.map((radar) => note(radarName(radar), radarText(radar))),
    next_pose && note("Park next", `${placeText(next_pose.position_m)}, facing ` +
      `${Math.round(next_pose.yaw_deg)}°, ${next_pose.reason}`),
  ]);
  map.show(view, selected);
  list.show(view, selected);
}

function radarText({ status, scan, covered_share }) {
  if (scan === null) return STATUS_TEXT[status] === "scanning" ? "not placed yet" : STATUS_TEXT[status];
  return `${STATUS_TEXT[status]} (scan ${scan}), ${Math.floor(100 * covered_share)}% of its view covered`;
}

// The address's query holds the token, where there is one.
async function ask(path, options = {}) {
  const askedMs = Date.now();
  const signal = AbortSignal.timeout(3000 * STALE_AFTER_S);
  const reply = await fetch(path + location.search, { signal, ...options });
  if (!reply.ok) throw new Error(await reply.text());
  const next = await reply.json();
  // A slow answer must not undo a newer one.
  if (askedMs < link.askedMs && link.askedMs <= Date.now()) return;
  link.askedMs = askedMs;
  link.heardMs = Date.now();
  link.madeMs = askedMs - 1000 * Number(reply.headers.get("X-Age-S"));
  link.refusal = "";
  show(next);
  showLink();
}

function sendMark(change) {
  const body = JSON.stringify({ ...change, simulated: view.simulated });
  const headers = { "Content-Type": "application/json" };
  return ask("mark", { method: "POST", headers, body, referrerPolicy: "origin" });
}

async function poll() {
  try {
    await ask("view");
  } catch (error) {
    link.refusal = error.name === "Error" ? error.message : "The search does not answer.";
    showLink();
  }
  setTimeout(poll, POLL_MS);
}

// By the wall clock, which goes on while a tablet sleeps.
function showLink() {
  const sinceS = (ms) => Math.abs(Date.now() - ms) / 1000;
  const age = link.madeMs === null ? "" : ` What you see is ${durationText(sinceS(link.madeMs))} old.`;
  let alarm = "";
  if (link.refusal || (link.heardMs !== null && sinceS(link.heardMs) > STALE_AFTER_S)) {
    alarm = `LINK LOST. ${link.refusal}${age}`;
  } else if (link.madeMs !== null && sinceS(link.madeMs) > STALE_AFTER_S + POLL_MS / 1000) {
    alarm = `STALE. The search has stopped updating.${age}`;
  }
  const live = !alarm && link.heardMs !== null;
  document.body.className = alarm ? "stale" : live ? "live" : "";
  byId("link").textContent = live ? "Live" : "Not live";
  byId("alarm").hidden = !alarm;
  if (byId("alarm").textContent !== alarm) byId("alarm").textContent = alarm;
}

if (saved) {
  // A search's clock is the date only where it ran live or from a bag.
  const date = saved.time_s > 1e9 ? ` of ${new Date(1000 * saved.time_s).toLocaleString()}` : "";
  byId("link").textContent = `Saved report${date}, not live`;
  show(saved);
} else {
  for (const anchor of document.querySelectorAll("nav a")) anchor.search = location.search;
  setInterval(showLink, 250);
  poll();
}
