"use strict";
// Names come from the user's file, so they reach the page through textContent only.
const find = (selector) => document.querySelector(selector);
const plan = JSON.parse(find("#data").textContent);
const svg = find("svg");
const view = svg.viewBox.baseVal;
const wholeView = { x: view.x, y: view.y, width: view.width, height: view.height };
const drawnRoutes = [...svg.querySelectorAll(".route")];
const tableRows = [...document.querySelectorAll("tbody tr")];
const REACH_PIXELS = 14;

const captions = plan.ids.map(() => "Depot");
for (const row of plan.unserved) captions[row] = "Unserved";
for (const { vehicle, stops } of plan.routes) {
  stops.forEach((row, i) => (captions[row] = `Vehicle ${vehicle}, stop ${i + 1} of ${stops.length}`));
}

const pixelsPerUnit = () => svg.getScreenCTM().a;
const onMap = (event) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());

function drawScale() {
  if (!plan.kmPerUnit) return;
  const kmPerPixel = plan.kmPerUnit / pixelsPerUnit();
  const power = 10 ** Math.floor(Math.log10(140 * kmPerPixel));
  const km = power * [5, 2, 1].find((step) => step * power <= 140 * kmPerPixel);
  const scale = find("#scale");
  scale.textContent = km < 1 ? `${+(km * 1000).toPrecision(1)} m` : `${km} km`;
  scale.style.width = `${km / kmPerPixel}px`;
  scale.hidden = false;
}

function zoom(factor, about = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
  const share = Math.min(4, Math.max(1 / 500, view.width / factor / wholeView.width));
  const ratio = (share * wholeView.width) / view.width;
  Object.assign(view, {
    x: about.x - (about.x - view.x) * ratio,
    y: about.y - (about.y - view.y) * ratio,
    width: view.width * ratio,
    height: view.height * ratio,
  });
  find("#tip").hidden = true;
  drawScale();
}

function nameNearestStop(event) {
  const at = onMap(event);
  let nearest = -1;
  let least = (REACH_PIXELS / pixelsPerUnit()) ** 2;
  plan.points.forEach(([x, y], row) => {
    const squared = (x - at.x) ** 2 + (y - at.y) ** 2;
    if (squared < least) [nearest, least] = [row, squared];
  });
  const tip = find("#tip");
  tip.hidden = nearest < 0;
  if (tip.hidden) return;
  const frame = svg.getBoundingClientRect();
  tip.textContent = `${plan.ids[nearest]}\n${captions[nearest]}`;
  tip.style.left = `${event.clientX - frame.left}px`;
  tip.style.top = `${event.clientY - frame.top}px`;
}

function choose(vehicle) {
  const chosen = tableRows[vehicle].classList.contains("chosen") ? -1 : vehicle;
  tableRows.forEach((row, k) => row.classList.toggle("chosen", k === chosen));
  drawnRoutes.forEach((route, k) => route.classList.toggle("faded", chosen >= 0 && k !== chosen));
  find(".unserved").before(drawnRoutes[vehicle]);
  const list = find("#stops");
  list.replaceChildren();
  for (const row of plan.routes[chosen]?.stops ?? []) {
    list.appendChild(document.createElement("li")).textContent = plan.ids[row];
  }
}

let held = null;
svg.addEventListener("pointerdown", (event) => {
  held = onMap(event);
  svg.setPointerCapture(event.pointerId);
  nameNearestStop(event);
});
svg.addEventListener("lostpointercapture", () => (held = null));
svg.addEventListener("pointermove", (event) => {
  if (!held) return nameNearestStop(event);
  const at = onMap(event);
  view.x += held.x - at.x;
  view.y += held.y - at.y;
  find("#tip").hidden = true;
});
svg.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(2 ** (-event.deltaY / (event.deltaMode ? 10 : 300)), onMap(event));
}, { passive: false });
find("#closer").addEventListener("click", () => zoom(2));
find("#further").addEventListener("click", () => zoom(0.5));
find("#fit").addEventListener("click", () => {
  Object.assign(view, wholeView);
  drawScale();
});
tableRows.forEach((row, k) => {
  row.addEventListener("click", () => choose(k));
  row.addEventListener("keydown", (event) => event.key === "Enter" && choose(k));
});
window.addEventListener("resize", drawScale);
find("nav").hidden = find("#hint").hidden = false;
drawScale();
