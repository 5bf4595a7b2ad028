"use strict";

/** @typedef {{ label: string, tokens: number, text: string | null, children: Part[] }} Part */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const HEADER = 20;
const HUES = [212, 152, 36, 282, 4, 186, 92, 326];

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const data = JSON.parse(byId("data").textContent ?? "");
/** @param {Part[]} parts */
const sum = (parts) => parts.reduce((total, part) => total + part.tokens, 0);
/** @param {number} tokens */
const figure = (tokens) => tokens.toLocaleString("en");

/** @type {Part} */
const whole = { label: "All", tokens: sum(data.parts), text: null, children: data.parts };
let trail = [whole];
let chosen = whole;

/** @param {HTMLElement} parent @param {string} tag @param {string} text */
function add(parent, tag, text, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/**
 * Fills the box with rows along its shorter side. A row grows while that makes its cells more nearly square.
 * @param {Part[]} parts @param {number} tokens what the whole box stands for @param {Box} box
 */
function layOut(parts, tokens, { x, y, width, height }) {
  const scale = (width * height) / tokens;
  const waiting = parts.filter((part) => part.tokens > 0).sort((left, right) => right.tokens - left.tokens);
  /** @type {[Part, Box][]} */
  const cells = [];
  while (waiting.length > 0) {
    const side = Math.min(width, height);
    /** @param {number} count */
    const thickness = (count) => (sum(waiting.slice(0, count)) * scale) / side;
    /** @param {number} count */
    const stretch = (count) => {
      const square = thickness(count) ** 2 / scale;
      return Math.max(waiting[0].tokens / square, square / waiting[count - 1].tokens);
    };
    let count = 1;
    while (count < waiting.length && stretch(count + 1) <= stretch(count)) count += 1;
    const across = thickness(count);
    const isColumn = width >= height;
    let along = 0;
    for (const part of waiting.splice(0, count)) {
      const length = (part.tokens * scale) / across;
      const column = { x, y: y + along, width: across, height: length };
      cells.push([part, isColumn ? column : { x: x + along, y, width: length, height: across }]);
      along += length;
    }
    if (isColumn) [x, width] = [x + across, width - across];
    else [y, height] = [y + across, height - across];
  }
  return cells;
}

/** @param {Part[]} way from the whole down to the part whose children are drawn @param {Box} box */
function drawInside(way, box) {
  const parent = way[way.length - 1];
  for (const [part, cell] of layOut(parent.children, parent.tokens, box)) {
    const button = add(byId("map"), "button", "");
    const hue = HUES[whole.children.indexOf(way[1] ?? part) % HUES.length];
    const place = `left:${cell.x}px;top:${cell.y}px;width:${cell.width}px;height:${cell.height}px`;
    button.style.cssText = `${place};--hue:${hue};--depth:${way.length - trail.length}`;
    button.title = button.ariaLabel = `${part.label}: ${figure(part.tokens)} tokens`;
    button.ariaPressed = String(part === chosen);
    if (cell.width > 36 && cell.height > 16) add(button, "span", `${part.label} · ${figure(part.tokens)}`);
    button.onclick = () => show(part === chosen && part.children.length > 0 ? [...way, part] : trail, part);
    if (cell.width > 60 && cell.height > 2.5 * HEADER) {
      const inner = { x: cell.x + 3, y: cell.y + HEADER, width: cell.width - 6, height: cell.height - HEADER - 3 };
      drawInside([...way, part], inner);
    }
  }
}

/** @param {Part[]} zoom @param {Part} part */
function show(zoom, part, moveFocus = true) {
  [trail, chosen] = [zoom, part];
  const map = byId("map");
  map.replaceChildren();
  drawInside(trail, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight });
  byId("trail").replaceChildren();
  trail.forEach((step, index) => {
    add(byId("trail"), "button", step.label).onclick = () => show(trail.slice(0, index + 1), step);
  });
  const share = ((100 * part.tokens) / Math.max(whole.tokens, 1)).toFixed(1);
  byId("chosen").textContent = `${part.label}: ${figure(part.tokens)} tokens, ${share}%`;
  const listing = part.children.map((child) => `${figure(child.tokens).padStart(7)}  ${child.label}`).join("\n");
  byId("text").textContent = part.text ?? (listing || "Only its size is shared.");
  const focused = map.querySelector("[aria-pressed=true]") ?? map.firstElementChild;
  if (moveFocus && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

document.title = byId("title").textContent = data.title;
byId("summary").textContent = data.summary;
byId("limits").textContent = data.limits;
for (const step of data.steps) {
  const item = add(byId("steps"), "li", "");
  add(item, "b", `${figure(step.tokens)} tokens: `);
  add(item, "span", step.what);
  add(item, "div", step.how, "quiet");
}
for (const finding of data.findings) {
  const item = add(byId("findings"), "li", "");
  add(item, "b", `${finding.severity} (${finding.rule}) `, finding.severity);
  add(item, "span", `${finding.place}: ${finding.message}`);
  add(item, "div", finding.fix, "quiet");
}
if (data.personalFindings > 0) add(byId("findings"), "li", `${data.personalFindings} more, about personal files`);
byId("plan").hidden = data.steps.length === 0;
byId("remarks").hidden = byId("findings").childElementCount === 0;

addEventListener("resize", () => show(trail, chosen, false));
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && trail.length > 1) show(trail.slice(0, -1), trail[trail.length - 1]);
});
show(trail, chosen, false);
