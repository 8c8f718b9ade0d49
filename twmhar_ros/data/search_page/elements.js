"use strict";
// Text only ever reaches the page as text nodes, so no note or name can become markup.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

const html = (name, attributes = {}, ...children) =>
  filled(document.createElement(name), attributes, children);

const svg = (name, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

function onEnter(element, action) {
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter") action();
  });
}

const activityText = ({ activity }) => (activity === "unknown" ? "person" : activity);
const placeText = ([x, y]) => `(${x.toFixed(1)}, ${y.toFixed(1)}) m`;

function durationText(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

// The half-axes, in metres, and the angle of the ellipse that holds a person 95 times in 100.
function ellipseOf([[xx, xy], [, yy]]) {
  const middle = (xx + yy) / 2;
  const spread = Math.hypot((xx - yy) / 2, xy);
  return {
    long: 2.45 * Math.sqrt(middle + spread),
    short: 2.45 * Math.sqrt(Math.max(0, middle - spread)),
    degrees: (Math.atan2(2 * xy, xx - yy) * 90) / Math.PI,
  };
}
