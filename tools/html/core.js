"use strict";
// The page's frame, and what all panels share. Users' text only ever goes into text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const panels = [];

/** `draw` returns the panel's content, or nothing if the data has nothing for it. */
function panel({ format, id, title, half = false }, draw) {
  if (data.format === format) panels.push({ id, title, half, draw });
}

function drawPage() {
  for (const { id, title, half, draw } of panels) {
    const content = draw();
    if (!content) continue;
    const section = html("section", { id, class: half ? "half" : null }, html("h2", {}, title), content);
    document.querySelector("main").append(section);
  }
  document.getElementById("theme").onclick = () => {
    const style = document.documentElement.style;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  };
}

function setTitle(title) {
  document.title = document.querySelector("h1").textContent = `perfscope: ${title}`;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const hint = (text) => html("p", { class: "faint" }, text);
const colour = (name) => `--colour: var(--${name});`;
const legend = (names) =>
  html("div", { class: "controls faint" },
    Object.entries(names).map(([name, text]) => html("span", { class: "key", style: colour(name) }, text)));

/** Each part is [colour, from, to], in fractions of the width. */
function bar(...parts) {
  const place = (fraction) => 100 * Math.min(Math.max(fraction || 0, 0), 1);
  return html("div", { class: "bar" }, parts.map(([name, from, to]) =>
    html("i", { style: `${colour(name)} left: ${place(from)}%; width: ${place(to) - place(from)}%` })));
}

// Figures, spelt as in the text report. What was not measured stays blank.
const blankOr = (spell) => (value) => (Number.isFinite(value) ? spell(value) : "");

function scaled(value, units) {
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < units.length; ++step) value /= 1000;
  const size = Math.abs(value);
  return `${value.toFixed(step === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)}\u00a0${units[step]}`;
}

const asTime = blankOr((ns) => scaled(ns, ["ns", "µs", "ms", "s"]));
const prefixed = (unit) => ["", ..."kMGTPE"].map((prefix) => prefix + unit);
const asBytes = blankOr((bytes) => scaled(bytes, ["B", "kB", "MB", "GB", "TB", "PB"]));
const asCount = blankOr((count) => count.toLocaleString("en"));
const asPercent = blankOr((fraction) => `${(100 * fraction).toFixed(1)}%`);
const asFactor = blankOr((factor) => `${factor.toFixed(2)}×`);
const inWords = (word) => word.replaceAll("_", " ");

function nameOf(region) {
  if (region.kind === "function") return region.short_name;
  const sort = region.direction ?? (region.kind === "host" ? null : region.kind);
  return (region.name || "(unnamed)") + (sort ? ` [${inWords(sort)}]` : "");
}

/** Gives each region `above`, `children` and `depth`, and returns those at the top. */
function linkTree(regions) {
  const roots = [];
  for (const region of regions) {
    region.above = regions[region.parent];
    region.children = [];
    region.depth = region.above ? region.above.depth + 1 : 0;
    (region.above?.children ?? roots).push(region);
  }
  return roots;
}

function lineage(region) {
  const path = [];
  for (; region; region = region.above) path.push(region);
  return path.reverse();
}

const pathOf = (region, most = Infinity) => lineage(region).slice(-most).map(nameOf).join(" › ");

function largest(items, weigh, count) {
  const weighed = items.map((item) => [weigh(item), item]);
  return weighed.sort((a, b) => b[0] - a[0]).slice(0, count).map(([, item]) => item);
}

/** The one region that all panels show as chosen. */
const selection = {
  region: null,
  listeners: [],
  choose(region) {
    this.region = region;
    for (const listener of this.listeners) listener(region);
  },
  watch(listener) {
    this.listeners.push(listener);
    if (this.region) listener(this.region);
  },
};

function regionLink(region, text = pathOf(region, 2)) {
  return html("button", { class: "link", title: pathOf(region), onclick: () => selection.choose(region) }, text);
}

/** A key handler, from an object with a function for each key. */
const onKeys = (actions) => (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(actions, event.key)) return;
  if (event.target !== event.currentTarget) return;
  event.preventDefault();
  actions[event.key]();
};
