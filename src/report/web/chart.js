// A line chart of one series over the runs, with its change points marked and linked to their commits.
"use strict";

/**
 * @typedef {{name: string, isTag: boolean, day: string, link: string}} TrendRun
 * @typedef {{index: number, before: number, after: number, status: string}} TrendStep
 * @typedef {{name: string, isFunction: boolean, formerNames: string[], event: string, unit: string, pinned: number,
 *   newest: number, impact: number, values: (number | null)[], steps: TrendStep[],
 *   creep?: {label: string, status: string}}} TrendSeries
 * @typedef {{pinned: number, broken: number[], runs: TrendRun[], series: TrendSeries[]}} TrendData
 */

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 * @returns {SVGElement}
 */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * The range to draw. It spans at least 2% of the level, so that a steady series looks steady.
 * @param {(number | null)[]} values
 */
function valueRange(values) {
  const present = values.filter((value) => value !== null);
  const low = present.reduce((a, b) => Math.min(a, b), present[0] ?? 0);
  const high = present.reduce((a, b) => Math.max(a, b), low);
  const pad = Math.max((high - low) * 0.08, Math.abs(high) * 0.01 - (high - low) / 2) || 1;
  return [low < 0 ? low - pad : Math.max(0, low - pad), high + pad];
}

/**
 * Path data that passes over missing values.
 * @param {(number | null)[]} values
 * @param {(index: number) => number} x
 * @param {(value: number) => number} y
 */
function linePath(values, x, y) {
  const points = values.flatMap((value, i) => (value === null ? [] : `${x(i).toFixed(1)} ${y(value).toFixed(1)}`));
  return points.length ? `M${points.join("L")}h0` : "";
}

/** The runs that a workload's charts show, and the one that they point at. They zoom and point together. */
class Viewport extends EventTarget {
  /** @param {number} count */
  constructor(count) {
    super();
    this.count = count;
    this.first = 0;
    this.last = count - 1;
    this.cursor = count - 1;
    /** The cursor stays while the mouse moves, so that its commit's link can be reached. */
    this.isHeld = false;
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  show(first, last) {
    this.first = Math.max(0, first);
    this.last = last;
    this.dispatchEvent(new Event("zoom"));
    this.point(this.isHeld ? this.cursor : last);
  }

  /** @param {number} run */
  point(run) {
    this.cursor = Math.min(this.last, Math.max(this.first, run));
    this.dispatchEvent(new Event("point"));
  }
}

class Chart {
  static margin = { top: 26, right: 14, bottom: 36 };
  static tones = new Map([["fail", "bad"], ["warn", "doubt"], ["old", "doubt"], ["improved", "good"]]);

  /**
   * @param {TrendData} data
   * @param {TrendSeries} series
   * @param {Viewport} view
   */
  constructor(data, series, view) {
    this.data = data;
    this.series = series;
    this.view = view;
    this.left = 0;
    this.width = 0;
    this.height = 0;
    this.range = [0, 1];
    /** @type {number | undefined} */
    this.dragStart = undefined;

    this.svg = shape("svg", { tabindex: 0, role: "group", "aria-label": `${series.name}; arrow keys move along it` });
    this.overlay = shape("g", { class: "overlay" });
    this.readout = element("span", "value");
    const name = series.isFunction ? element("code", "", series.name) : series.name;
    const former = series.formerNames.length ? ` formerly ${series.formerNames.join(", ")}` : "";
    const title = element("span", "", element("b", "", name), element("span", "dim", former));
    this.node = element("figure", "chart", element("figcaption", "", title, this.readout), this.svg);

    this.listen();
    view.addEventListener("zoom", () => this.draw());
    view.addEventListener("point", () => this.showCursor());
    new ResizeObserver(() => this.draw()).observe(this.node);
  }

  listen() {
    const { view } = this;
    this.svg.addEventListener("pointermove", (event) => {
      if (!view.isHeld || this.dragStart !== undefined || event.pointerType === "touch") view.point(this.runAt(event));
    });
    this.svg.addEventListener("pointerdown", (event) => {
      const run = this.runAt(event);
      this.dragStart = event.pointerType === "touch" ? undefined : run;
      view.isHeld = !view.isHeld || run !== view.cursor;
      view.point(run);
    });
    for (const type of ["pointerup", "pointerleave"]) {
      this.svg.addEventListener(type, () => {
        const ends = [this.dragStart ?? view.cursor, view.cursor].sort((a, b) => a - b);
        this.dragStart = undefined;
        if (ends[1] - ends[0] < 2) return;
        view.isHeld = false;
        view.show(ends[0], ends[1]);
      });
    }
    this.svg.addEventListener("dblclick", () => view.show(0, view.count - 1));
    this.svg.addEventListener("keydown", (event) => {
      if (event.key === "Escape") view.isHeld = false;
      view.point(view.cursor + Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft"));
    });
  }

  get runWidth() {
    return (this.width - this.left - Chart.margin.right) / Math.max(1, this.view.last - this.view.first);
  }

  /** @param {number} run */
  x(run) {
    return this.left + (run - this.view.first) * this.runWidth;
  }

  /** @param {number} value */
  y(value) {
    const { top, bottom } = Chart.margin;
    return top + ((this.range[1] - value) / (this.range[1] - this.range[0])) * (this.height - top - bottom);
  }

  /** @param {PointerEvent} event */
  runAt(event) {
    const offset = event.clientX - this.svg.getBoundingClientRect().left - this.left;
    return Math.min(this.view.last, this.view.first + Math.max(0, Math.round(offset / this.runWidth)));
  }

  draw() {
    ({ width: this.width, height: this.height } = this.svg.getBoundingClientRect());
    if (!this.width) return;
    const { first, last } = this.view;
    const values = this.series.values.slice(first, last + 1);
    this.range = valueRange(values);
    const axis = this.valueAxis();
    const line = linePath(values, (i) => this.x(first + i), (value) => this.y(value));
    this.svg.replaceChildren(
      ...axis,
      ...this.runAxis(),
      ...this.flags(),
      shape("path", { class: "line", d: line }),
      ...this.markers(),
      ...this.pinnedLevel(),
      ...this.creep(),
      this.overlay,
    );
    this.showCursor();
  }

  /** Also sets the left margin, to fit the labels. */
  valueAxis() {
    const [low, high] = this.range;
    const rough = (high - low) / (this.height / 36);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const count = Math.floor(high / step) - Math.ceil(low / step) + 1;
    const ticks = Array.from({ length: count }, (_, i) => (Math.ceil(low / step) + i) * step);
    const labels = ticks.map((tick) =>
      ["seconds", "bytes"].includes(this.series.unit)
        ? formatAmount(tick, this.series.unit)
        : tick.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 5 }),
    );
    this.left = 12 + 6.5 * Math.max(5, ...labels.map((label) => label.length));
    return ticks.flatMap((tick, i) => [
      shape("path", { class: "grid", d: `M${this.left} ${this.y(tick)}H${this.width - Chart.margin.right}` }),
      shape("text", { x: this.left - 8, y: this.y(tick) + 4, "text-anchor": "end" }, labels[i]),
    ]);
  }

  runAxis() {
    const { first, last } = this.view;
    const count = Math.min(last - first, Math.max(1, Math.floor(this.width / 170)));
    return Array.from({ length: count + 1 }, (_, i) => {
      const index = first + Math.round(((last - first) * i) / (count || 1));
      const run = this.data.runs[index];
      const anchor = i === 0 ? "start" : i === count ? "end" : "middle";
      const place = { x: this.x(index), y: this.height - 5, "text-anchor": anchor };
      return shape("text", { class: "run", ...place }, run.day || run.name);
    });
  }

  get showsPinnedLevel() {
    const level = this.series.pinned;
    return level >= this.range[0] && level <= this.range[1] && this.data.pinned <= this.view.last;
  }

  pinnedLevel() {
    if (!this.showsPinnedLevel) return [];
    const y = this.y(this.series.pinned);
    const start = this.x(Math.max(this.data.pinned, this.view.first));
    const end = this.x(this.view.last);
    // The label goes on the side that the newest run is not on.
    const place = { x: end - 8, y: y + (this.series.newest < this.series.pinned ? -5 : 13), "text-anchor": "end" };
    return [
      shape("path", { class: "pinned", d: `M${start} ${y}H${end}` }),
      shape("text", { class: "note", ...place }, `level at ${this.data.runs[this.data.pinned].name}`),
    ];
  }

  /** Below the plot: tags, with their names as far as there is room, and runs whose workload broke. */
  flags() {
    const y = this.height - Chart.margin.bottom + 15;
    const flags = [];
    for (let index = this.view.last, free = this.width; index >= this.view.first; index--) {
      const { name, isTag } = this.data.runs[index];
      const isBroken = this.data.broken.includes(index);
      if (!isTag && !isBroken) continue;
      const x = this.x(index);
      const words = isBroken ? "broke" : name;
      const title = shape("title", {}, isBroken ? `broke at ${name}` : name);
      const flag = shape("g", { class: `flag ${isBroken ? "bad" : "dim"}` }, title);
      flag.append(shape("path", { d: `M${x} ${y - 20}v9` }));
      const half = 3.5 * words.length;
      const middle = Math.max(half, Math.min(x, this.width - half));
      if (middle + half <= free) {
        flag.append(shape("text", { x: middle, y, "text-anchor": "middle" }, words));
        free = middle - half - 6;
      }
      flags.push(flag);
    }
    return flags;
  }

  /** A bar along the top, over the runs since the pinned one. */
  creep() {
    const { creep } = this.series;
    if (!creep || this.data.pinned >= this.view.last) return [];
    const start = this.x(Math.max(this.data.pinned, this.view.first));
    const y = Chart.margin.top - 3;
    const label = `${creep.label} since ${this.data.runs[this.data.pinned].name}: ${creep.status}`;
    const x = Math.max(0, Math.min(start + 4, this.width - 6.6 * label.length));
    return [
      shape(
        "g",
        { class: `creep ${Chart.tones.get(creep.status) ?? "dim"}` },
        shape("path", { d: `M${start} ${y + 5}v-5H${this.x(this.view.last)}v5` }),
        shape("text", { class: "note", x, y: y + 16 }, label),
      ),
    ];
  }

  /** A sign for each step; the newest get their label first, as far as there is room. */
  markers() {
    const shown = this.series.steps.filter(({ index }) => index > this.view.first && index <= this.view.last);
    let free = this.width;
    return shown.reverse().map((step) => {
      const run = this.data.runs[step.index];
      const x = this.x(step.index);
      const size = changeText(step.before, step.after);
      const sign = step.status === "environment" ? "◆" : step.after > step.before ? "▲" : "▼";
      const marker = shape(
        "a",
        { class: `marker ${Chart.tones.get(step.status) ?? "dim"}`, ...(run.link ? { href: run.link } : {}) },
        shape("title", {}, `${step.status}: ${size} at ${run.name}`),
      );
      if (step.status === "minor") {
        marker.append(shape("circle", { cx: x, cy: this.y(this.series.values[step.index] ?? step.after), r: 2.5 }));
        return marker;
      }
      marker.append(
        shape("path", { d: `M${x} 20V${this.height - Chart.margin.bottom}` }),
        shape("text", { x, y: 14, "text-anchor": "middle" }, sign),
      );
      const label = `${size} ${step.status}`;
      const room = 6.6 * label.length + 10;
      const crowded = shown.some(
        (other) => other.status !== "minor" && other.index < step.index && this.x(other.index) > x - room,
      );
      if (x + room < free) {
        marker.append(shape("text", { x: x + 9, y: 14 }, label));
        free = x - 6;
      } else if (!crowded && x < free && x > room) {
        marker.append(shape("text", { x: x - 9, y: 14, "text-anchor": "end" }, label));
        free = x - room;
      } else {
        free = Math.min(free, x - 6);
      }
      return marker;
    });
  }

  showCursor() {
    if (!this.width) return;
    const { cursor, isHeld } = this.view;
    const run = this.data.runs[cursor];
    const value = this.series.values[cursor];
    const absence = this.data.broken.includes(cursor) ? "broken run" : "no value";
    const name = element("code", "", run.name);
    this.readout.replaceChildren(
      element("b", "", value === null ? absence : formatAmount(value, this.series.unit)),
      " at ",
      run.link ? Object.assign(element("a", "", name), { href: run.link }) : name,
      run.day && run.day !== run.name ? `, ${run.day}` : "",
    );
    const x = this.x(cursor);
    const start = this.x(this.dragStart ?? cursor);
    const { top, bottom } = Chart.margin;
    this.overlay.replaceChildren(
      shape("rect", { x: Math.min(x, start), y: top, width: Math.abs(x - start), height: this.height - top - bottom }),
      shape("path", { class: isHeld ? "held" : "", d: `M${x} ${top}V${this.height - bottom}` }),
      value === null ? "" : shape("circle", { cx: x, cy: this.y(value), r: 4 }),
    );
  }
}
