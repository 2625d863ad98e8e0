"use strict";
const byId = (id) => document.getElementById(id);
const map = JSON.parse(byId("data").textContent);
const canvas = byId("canvas");
const svg = canvas.querySelector("svg");
const details = byId("details");
const nodes = new Map(map.nodes.map((node) => [node.id, node]));
const shapes = [...svg.querySelectorAll("[data-id], [data-edge]")];
const subjectOf = (shape) => nodes.get(shape.dataset.id) ?? map.edges[shape.dataset.edge];
const view = { x: 0, y: 0, scale: 1 };

function move(x, y, scale) {
  Object.assign(view, { x, y, scale });
  svg.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
}

function fit() {
  const [width, height] = [svg.width.baseVal.value, svg.height.baseVal.value];
  const scale = Math.min(canvas.clientWidth / width, canvas.clientHeight / height, 1.5);
  move((canvas.clientWidth - width * scale) / 2, (canvas.clientHeight - height * scale) / 2, scale);
}

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const ratio = Math.min(8, Math.max(0.02, view.scale * factor)) / view.scale;
  move(x - (x - view.x) * ratio, y - (y - view.y) * ratio, view.scale * ratio);
}

function add(tag, text) {
  details.appendChild(document.createElement(tag)).textContent = text;
}

function section(heading, lines) {
  const present = lines.filter(Boolean);
  if (present.length) add("h3", heading);
  for (const line of present) add("p", line);
}

const NO_PUBLIC_ADDRESS =
  "The rules admit any address, but the target has no public IP. Only private networks, or a balancer or gateway in front, reach it.";
const labelled = (id, edge) =>
  nodes.get(id).label +
  (edge.label ? `: ${edge.label}` : ` (${edge.kind})`) +
  (edge.no_public_address ? " (no public IP)" : "");

function describeNode(node) {
  add("h2", node.label);
  section("Address", [node.id]);
  section("Type", [node.type]);
  section("Change", [node.change]);
  section("Attributes", Object.entries(node.attributes).map(([name, value]) => `${name} = ${value}`));
  section("From", map.edges.filter((edge) => edge.target === node.id).map((edge) => labelled(edge.source, edge)));
  section("To", map.edges.filter((edge) => edge.source === node.id).map((edge) => labelled(edge.target, edge)));
  if (node.count !== 1) section(`Instances (${node.count ?? "not known yet"})`, node.instances.slice(0, 500));
}

function describeEdge(edge) {
  add("h2", `${nodes.get(edge.source).label} → ${nodes.get(edge.target).label}`);
  section("Kind", [edge.kind]);
  section("Change", [edge.change, edge.new_exposure && "newly open to the internet"]);
  section("Reach", [edge.no_public_address && NO_PUBLIC_ADDRESS]);
  section("Rules", edge.rules.map((rule) => [rule.label, rule.detail, rule.origin].filter(Boolean).join(" · ")));
  section("Through", edge.via);
}

function choose(chosen) {
  for (const shape of shapes) shape.classList.toggle("chosen", shape === chosen);
  details.replaceChildren();
  details.hidden = !chosen;
  if (chosen) (chosen.dataset.edge ? describeEdge : describeNode)(subjectOf(chosen));
}

function words(subject) {
  const own = subject.rules
    ? [...subject.via, ...subject.rules.map((rule) => rule.label)]
    : [subject.id, subject.title, ...Object.values(subject.attributes), ...subject.instances];
  return [subject.label, ...own].join("\n").toLowerCase();
}

function search() {
  const query = byId("search").value.trim().toLowerCase();
  const matches = new Set(shapes.filter((shape) => query && words(subjectOf(shape)).includes(query)));
  for (const shape of shapes) {
    shape.classList.toggle("match", matches.has(shape));
    shape.classList.toggle("faded", query !== "" && !matches.has(shape) && !shape.classList.contains("container"));
  }
  byId("found").textContent = query ? `${matches.size} found` : "";
}

function goToNextMatch() {
  const matches = shapes.filter((shape) => shape.classList.contains("match"));
  const next = matches[(matches.findIndex((shape) => shape.classList.contains("chosen")) + 1) % matches.length];
  if (!next) return;
  const [box, frame] = [next.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const dx = frame.x + frame.width / 2 - box.x - box.width / 2;
  move(view.x + dx, view.y + frame.y + frame.height / 2 - box.y - box.height / 2, view.scale);
  choose(next);
}

let press = null;
canvas.addEventListener("pointerdown", (event) => {
  press = { x: event.clientX, y: event.clientY, from: { ...view }, target: event.target, dragged: false };
});
addEventListener("pointermove", (event) => {
  if (!press) return;
  const [dx, dy] = [event.clientX - press.x, event.clientY - press.y];
  press.dragged ||= Math.hypot(dx, dy) > 4;
  if (press.dragged) move(press.from.x + dx, press.from.y + dy, view.scale);
});
addEventListener("pointerup", () => {
  if (press && !press.dragged) choose(press.target.closest("[data-id], [data-edge]"));
  press = null;
});
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const frame = canvas.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.clientX - frame.x, event.clientY - frame.y);
  },
  { passive: false },
);
addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
byId("search").addEventListener("input", search);
byId("search").addEventListener("keydown", (event) => event.key === "Enter" && goToNextMatch());
byId("zoom-in").addEventListener("click", () => zoom(1.3));
byId("zoom-out").addEventListener("click", () => zoom(1 / 1.3));
byId("fit").addEventListener("click", fit);
fit();
