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
 * Fills each place that html_widget() left for `kind`.
 * @template Data
 * @param {string} kind
 * @param {(place: Element, data: Data) => void} fill
 */
function widget(kind, fill) {
  for (const place of document.querySelectorAll(`[data-widget="${kind}"]`)) {
    const data = JSON.parse(place.firstElementChild?.textContent ?? "");
    place.replaceChildren();
    fill(place, data);
  }
}

// Figures read as those of util/figures.hpp do.

/** @param {number} value */
function formatCount(value) {
  return value.toLocaleString("en-US", { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 });
}

/** @param {number} fraction */
function formatShare(fraction) {
  const percent = Math.abs(fraction) < 0.0005 ? 0 : fraction * 100;
  return `${Math.abs(percent) < 99.95 ? percent.toFixed(1) : formatCount(Math.round(percent))}%`;
}

/** @param {number} fraction */
function formatChange(fraction) {
  const text = formatShare(fraction);
  return text.startsWith("-") ? text : `+${text}`;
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
