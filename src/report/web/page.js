// What every page's scripts share. The scripts of a page see each other's top-level names.
"use strict";

/**
 * Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/**
 * @param {Node | string} label
 * @param {() => void} action
 */
function button(label, action) {
  const node = element("button", "", label);
  node.type = "button";
  node.addEventListener("click", action);
  return node;
}

/**
 * @param {string} label
 * @param {(lowerCaseText: string) => void} action
 */
function searchBox(label, action) {
  const input = element("input", "");
  input.type = "search";
  input.placeholder = input.ariaLabel = label;
  input.addEventListener("input", () => action(input.value.trim().toLowerCase()));
  return input;
}

/**
 * The indexes of the texts that hold every word of the query. Pages shorten names by leaving parts out, so if
 * there is none, the query's identifiers need only come in the same order.
 * @param {string[]} texts In lower case.
 * @param {string} query
 */
function matchingTexts(texts, query) {
  const words = query.split(/\s+/);
  const whole = [...texts.keys()].filter((i) => words.every((word) => texts[i].includes(word)));
  const parts = query.split(/[^\p{L}\p{N}_]+/u).filter(Boolean);
  if (whole.length > 0 || parts.length === 0 || /\.\w+:\d+$/.test(query)) return whole;
  return [...texts.keys()].filter((i) => {
    let at = -1;
    return parts.every((part) => (at = texts[i].indexOf(part, at + 1)) >= 0);
  });
}

/**
 * Fills each place that html_widget() left for `kind`, once no closed fold hides it.
 * @template Data
 * @param {string} kind
 * @param {(place: Element, data: Data) => void} fill
 */
function widget(kind, fill) {
  for (const place of document.querySelectorAll(`[data-widget="${kind}"]`)) {
    const fillWhenShown = () => {
      const fold = place.closest("details:not([open])");
      if (fold) {
        fold.addEventListener("toggle", fillWhenShown, { once: true });
        return;
      }
      const data = JSON.parse(place.firstElementChild?.textContent ?? "");
      place.replaceChildren();
      fill(place, data);
    };
    fillWhenShown();
  }
}

// Where the browser withholds the clipboard, the text is left selected.
for (const block of document.querySelectorAll("pre")) {
  const copy = button("Copy", () => {
    getSelection()?.selectAllChildren(block);
    Promise.resolve()
      .then(() => navigator.clipboard.writeText(block.textContent ?? ""))
      .then(
        () => (copy.textContent = "Copied"),
        () => (copy.textContent = "Selected: now copy it"),
      );
  });
  if (block.parentElement?.tagName === "SECTION") block.after(element("div", "controls", copy));
}

// Figures read as those of util/figures.hpp do.

/**
 * To a multiple of 1/`parts`, with halves away from zero, and never to -0.
 * @param {number} value
 * @param {number} parts
 */
function rounded(value, parts) {
  return (Math.sign(value) * Math.round(Math.abs(value) * parts)) / parts || 0;
}

/** @param {number} value */
function formatCount(value) {
  return rounded(value, Math.abs(value) < 100 ? 100 : 1).toLocaleString("en-US", { maximumFractionDigits: 2 });
}

/** @param {number} fraction */
function formatShare(fraction) {
  const percent = Math.abs(fraction) < 0.0005 ? 0 : fraction * 100;
  return `${Math.abs(percent) < 99.95 ? rounded(percent, 10).toFixed(1) : formatCount(rounded(percent, 1))}%`;
}

/** @param {number} fraction */
function formatChange(fraction) {
  const text = formatShare(fraction);
  return text.startsWith("-") ? text : `+${text}`;
}

/**
 * @param {number} before
 * @param {number} after
 */
function changeText(before, after) {
  return before === 0 && after !== 0 ? "new" : formatChange((after - before) / Math.abs(before) || 0);
}

/** @type {Map<string, [number, string][]>} */
const unitSteps = new Map([
  ["seconds", [[1, "s"], [1e-3, "ms"], [1e-6, "us"], [1e-9, "ns"]]],
  ["bytes", [[2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "B"]]],
]);

/**
 * @param {number} value
 * @param {string} unit
 */
function formatAmount(value, unit) {
  const steps = unitSteps.get(unit);
  if (!steps) return unit === "share" ? formatShare(value) : formatCount(value);
  if (value === 0 && unit === "seconds") return "0 s";
  const [size, name] = steps.find(([step]) => Math.abs(value) >= step) ?? steps[steps.length - 1];
  return `${formatCount(value / size)} ${name}`;
}

/**
 * @param {number} growth
 * @param {string} unit
 */
function formatGrowth(growth, unit) {
  return (growth > 0 ? "+" : "") + formatAmount(growth, unit);
}
