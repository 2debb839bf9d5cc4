// Building elements. Every string becomes a text node or an attribute's value; nothing is ever parsed as HTML.
"use strict";

const LEVELS = ["error", "warning", "note"];  // worst first

// Control characters, and those that reverse the direction of text, are spelt out as they are on a terminal.
function visible(text) {
  return String(text).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0);
    return (code < 0x100 ? "\\x" : "\\u") + code.toString(16).padStart(2, "0");
  });
}

const isPresent = (value) => value !== undefined && value !== null && value !== false && value !== "";

// Replaces the element's children. Lists are flattened, and what is false, empty or missing is left out.
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(isPresent))
    element.append(child instanceof Node ? child : visible(child));
  return element;
}

// el("p.muted.small", {id: "a", onclick: handler}, "text", child). The attributes are optional.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (isPresent(value)) element.setAttribute(name, visible(value));
  }
  return fill(element, children);
}

const numberFormat = new Intl.NumberFormat("en");
const number = (count) => numberFormat.format(count);
const counted = (count, one, many = one + "s") => `${number(count)} ${count === 1 ? one : many}`;
const icon = (tone) => el(`span.icon.${tone}`, {"aria-hidden": "true"});
const spoken = (text) => el("span.spoken", text);

// Lists of the items that have the same key, in the order of their first items.
function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

function section(id, title, aside, ...children) {
  return el("section", {id, "aria-labelledby": `${id}-title`},
            el("div.heading", el("h2", {id: `${id}-title`, tabindex: -1}, title), aside), children);
}

function legend(entries) {
  return el("ul.legend", entries.map(([tone, text]) => el("li", icon(tone), text)));
}

// Options are [value, text]. The first is for no choice.
function select(id, label, options, onchange) {
  return el("select", {id, "aria-label": label, onchange},
            options.map(([value, text]) => Object.assign(el("option", text), {value})));
}

function searchBox(id, label, oninput) {
  const onkeydown = (event) => {
    if (event.key !== "Escape") return;
    event.target.value = "";
    oninput();
  };
  return el("input", {id, type: "search", placeholder: label, "aria-label": label, spellcheck: "false",
                      autocomplete: "off", oninput, onkeydown});
}

const wordsOf = (input) => input.value.toLowerCase().split(/\s+/).filter(Boolean);

// Shows a long list a page at a time, which keeps the document small however many items there are.
class Pager {
  constructor(container, render, firstSize, size = firstSize) {
    Object.assign(this, {container, render, firstSize, size});
    this.button = el("button.more", {type: "button", onclick: () => this.showMore()});
  }

  show(items) {
    this.items = items;
    this.shown = 0;
    this.container.replaceChildren();
    this.addPage(this.firstSize);
    return this;
  }

  addPage(size) {
    const page = this.items.slice(this.shown, this.shown + size).map((item) => this.render(item));
    this.container.append(...page);
    this.shown += page.length;
    const left = this.items.length - this.shown;
    this.button.hidden = left === 0;
    fill(this.button, `Show ${number(Math.min(left, this.size))} more`, left > this.size && ` of ${number(left)}`);
    return page;
  }

  // The focus goes to the first new item, since the button moves away or goes.
  showMore() {
    const [first] = this.addPage(this.size);
    const target = first.cells?.[0] ?? first;
    target.tabIndex = -1;
    target.focus();
  }
}

// Makes a table one stop for the Tab key: arrows move among its cells, and Enter, Space or a click chooses one.
function asGrid(table, choose) {
  let current = table.rows[0].cells[0];
  const remember = (cell) => {
    current.tabIndex = -1;
    current = cell;
    cell.tabIndex = 0;
  };
  const moveTo = (rowIndex, cellIndex) => {
    const within = (list, index) => list[Math.max(0, Math.min(index, list.length - 1))];
    remember(within(within(table.rows, rowIndex).cells, cellIndex));
    current.focus({preventScroll: true});
    current.scrollIntoView({block: "nearest", inline: "nearest"});
  };
  const steps = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
                 PageUp: [-10, 0], PageDown: [10, 0], Home: [0, -Infinity], End: [0, Infinity]};
  table.setAttribute("role", "grid");
  table.addEventListener("focusin", (event) => remember(event.target));
  table.addEventListener("click", (event) => {
    const cell = event.target.closest("td, th");
    if (!cell) return;
    moveTo(cell.parentElement.rowIndex, cell.cellIndex);
    choose(cell);
  });
  table.addEventListener("keydown", (event) => {
    const step = !event.altKey && !event.metaKey && steps[event.key];
    if (step) moveTo(current.parentElement.rowIndex + step[0], current.cellIndex + step[1]);
    else if (event.key === "Enter" || event.key === " ") choose(current);
    else return;
    event.preventDefault();
  });
  // Call this after the rows are replaced.
  const reset = () => remember(table.rows[0].cells[0]);
  reset();
  return reset;
}
