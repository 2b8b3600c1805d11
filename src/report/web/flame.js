// A flame graph that grows downwards. Choosing a frame zooms to it.
"use strict";

/**
 * @typedef {[parent: number | null, name: string, base: number, candidate: number, ...labels: string[]]} FlameNode
 * @typedef {object} FlameData
 * @property {string} unit
 * @property {boolean} differential
 * @property {number} noise
 * @property {FlameNode[]} nodes
 * @property {[base: number, candidate: number] | null} total
 * @property {string[]} culprits
 * @property {[name: string, ...places: string[]][]} places
 * @typedef {object} Frame
 * @property {string} name
 * @property {string[]} labels Shorter forms of the name, the longest first.
 * @property {number} base
 * @property {number} candidate
 * @property {Frame} [parent]
 * @property {Frame[]} children
 */

/**
 * @param {FlameNode[]} nodes
 * @returns {Frame[]} The root first.
 */
function linkFrames(nodes) {
  /** @type {Frame[]} */
  const frames = [{ name: "all", labels: ["all"], base: 0, candidate: 0, children: [] }];
  const [root] = frames;
  for (const [index, name, base, candidate, ...labels] of nodes) {
    const parent = index === null ? root : frames[index + 1];
    const frame = { name, labels, base, candidate, parent, children: [] };
    frames.push(frame);
    parent.children.push(frame);
    if (parent === root) {
      root.base += base;
      root.candidate += candidate;
    }
  }
  return frames;
}

/**
 * Takes out the frames that only start the program or a thread, so that the program's own code is at the top.
 * @param {Frame[]} frames The root first, and each after its parent.
 */
function skipStartUp(frames) {
  const [root] = frames;
  const skipped = new Set([root]);
  const deepestMain = 8;
  for (const frame of frames.slice(1)) {
    if (/^(__)?(clone3?|start_thread)$/.test(frame.name) && skipped.has(frame.parent ?? root)) skipped.add(frame);
    if (frame.name !== "main") continue;
    const above = [];
    for (let one = frame.parent; one && above.length <= deepestMain; one = one.parent) above.push(one);
    if (above.length > deepestMain || above.some((one) => one.name === "main")) continue;
    for (const one of above) skipped.add(one);
  }
  root.children = frames.filter((frame) => !skipped.has(frame) && skipped.has(frame.parent ?? root));
  for (const frame of root.children) frame.parent = root;
  return frames.filter((frame) => frame === root || !skipped.has(frame));
}

class FlameGraph {
  static rowHeight = 24;
  static characterWidth = 7.25;
  static mostRows = 40;
  static mostAncestors = 5;
  static leastWidth = 0.002;
  /** A change below this share of the program is not marked. */
  static leastImpact = 0.002;

  /**
   * @param {Element} place
   * @param {FlameData} data
   */
  constructor(place, data) {
    this.data = data;
    const frames = skipStartUp(linkFrames(data.nodes));
    this.culprits = new Set(data.culprits);
    this.root = this.focus = frames[0];
    if (data.total) [this.root.base, this.root.candidate] = data.total;
    this.whole = this.root.base || this.root.candidate;
    // A small change must not look as alarming as a large one, even when it is the only one.
    this.fullHeat = frames.reduce((most, frame) => Math.max(most, this.ownWeight(frame)), 0.03);
    /** @type {"base" | "candidate"} */
    this.side = "candidate";
    /** @type {Set<string>} */
    this.found = new Set();
    /** How many characters of a label would fill the graph's width. */
    this.characters = 0;

    this.reset = button("Reset zoom", () => this.zoom(this.root));
    const status = element("span", "dim matches");
    status.ariaLive = "polite";
    const highlight = searchBox("Highlight", (query) => {
      this.found = new Set(query ? this.namesMatching(frames, query) : []);
      this.draw();
      status.textContent = query ? this.matchesInWords() : "";
    });
    this.canvas = element("div", "flame");
    this.readout = element("p", "readout");
    const controls = element("div", "controls", highlight, status, this.reset);
    this.deeper = element("p", "caption", "The stacks go deeper: choose a frame in the last row to follow it.");
    controls.append(...(data.differential ? this.comparisonControls() : [element("span", "key grew", "self cost")]));
    if (this.culprits.size > 0) controls.append(element("span", "key culprit", "culprit"));
    place.append(controls, this.canvas, this.deeper, this.readout);
    this.draw();
  }

  /**
   * @param {Frame[]} frames
   * @param {string} query
   */
  namesMatching(frames, query) {
    const places = new Map(this.data.places.map(([name, ...rest]) => [name, rest.join(" ")]));
    const names = [...new Set(frames.map((frame) => frame.name))];
    const texts = names.map((name) => `${name} ${places.get(name) ?? ""}`.toLowerCase());
    return matchingTexts(texts, query).map((i) => names[i]);
  }

  matchesInWords() {
    if (this.found.size === 0) return "Nothing matches";
    const count = `${formatCount(this.found.size)} ${this.found.size === 1 ? "function" : "functions"}`;
    return this.canvas.querySelector(".found") ? count : `${count}, too narrow or too deep to see here`;
  }

  comparisonControls() {
    const side = element("select", "", new Option("Width: candidate"), new Option("Width: baseline"));
    side.ariaLabel = "The side that sets the widths";
    side.addEventListener("change", () => {
      this.side = side.selectedIndex === 0 ? "candidate" : "base";
      this.draw();
    });
    return [side, element("span", "key grew", "▲ grew"), element("span", "key shrank", "▼ shrank")];
  }

  /** @param {Frame} frame */
  impact(frame) {
    return this.data.differential && this.whole > 0 ? (frame.candidate - frame.base) / this.whole : 0;
  }

  /**
   * The share of the program that is the frame's own change, or in one profile its own cost. Colouring by
   * it makes the source of a change stand out from the callers that only pass it on.
   * @param {Frame} frame
   */
  ownWeight(frame) {
    const weight = (/** @type {Frame} */ one) => (one.candidate - one.base) / (this.whole || 1);
    const own = frame.children.reduce((rest, child) => rest - weight(child), weight(frame));
    return Math.max(0, own * Math.sign(weight(frame)));
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.focus = frame;
    this.draw().focus({ preventScroll: true });
  }

  /** @returns {HTMLElement} The frame in focus. */
  draw() {
    this.characters = this.canvas.clientWidth / FlameGraph.characterWidth;
    /** @type {Frame[]} */
    const above = [];
    for (let frame = this.focus.parent; frame && above.length < FlameGraph.mostAncestors; frame = frame.parent) {
      above.unshift(frame);
    }
    const boxes = above.map((frame, row) => this.box(frame, row, 0, 1));
    for (const box of boxes) box.classList.add("above");
    let level = [{ frame: this.focus, left: 0, width: 1 }];
    let row = above.length;
    for (; level.length > 0 && row < FlameGraph.mostRows; ++row) {
      boxes.push(...level.map(({ frame, left, width }) => this.box(frame, row, left, width)));
      level = level.flatMap(({ frame, left, width }) => this.layOutChildren(frame, left, width));
    }
    this.canvas.replaceChildren(...boxes);
    this.canvas.style.height = `${row * FlameGraph.rowHeight}px`;
    this.deeper.hidden = level.length === 0;
    this.reset.disabled = this.focus === this.root;
    this.describe(this.focus);
    return boxes[above.length];
  }

  /**
   * @param {Frame} parent
   * @param {number} left
   * @param {number} width
   */
  layOutChildren(parent, left, width) {
    const cost = (/** @type {Frame} */ frame) => Math.max(frame[this.side], 0);
    const below = parent.children.reduce((sum, child) => sum + cost(child), 0);
    const room = parent === this.root ? below : Math.max(cost(parent), below);
    const placed = [];
    for (const frame of [...parent.children].sort((a, b) => cost(b) - cost(a))) {
      const share = (width * cost(frame)) / room;
      if (share >= FlameGraph.leastWidth) placed.push({ frame, left, width: share });
      left += share;
    }
    return placed;
  }

  /** @param {Frame} frame */
  change(frame) {
    return changeText(frame.base, frame.candidate);
  }

  /**
   * @param {Frame} frame
   * @param {number} row
   * @param {number} left
   * @param {number} width
   */
  box(frame, row, left, width) {
    const impact = this.impact(frame);
    // The noise in a count of samples goes with its square root.
    const noise = (this.data.noise / this.whole) * Math.sqrt(Math.max(frame.base, frame.candidate) / this.whole);
    const marked = Math.abs(impact) >= Math.max(FlameGraph.leastImpact, noise);
    const sign = impact > 0 ? "▲" : "▼";
    const labels = frame.labels.map((name) => (marked ? `${sign} ${name} ${this.change(frame)}` : name));
    // A figure that is cut short would read as another.
    if (marked) labels.push(`${sign} ${frame.labels[frame.labels.length - 1]}`);
    const room = width * this.characters - 1;
    const fitting = labels.find((label) => label.length <= room) ?? labels[labels.length - 1];
    const box = button(room < 1 ? "" : fitting, () => this.zoom(frame));
    box.className = "frame";
    box.ariaLabel = labels[0];
    if (marked || !this.data.differential) {
      const least = marked ? 30 : 0;
      box.classList.add(impact < 0 ? "shrank" : "grew");
      box.style.setProperty("--heat", `${least + (100 - least) * Math.sqrt(this.ownWeight(frame) / this.fullHeat)}%`);
    }
    box.classList.toggle("found", this.found.has(frame.name));
    box.classList.toggle("culprit", this.culprits.has(frame.name));
    box.style.top = `${row * FlameGraph.rowHeight}px`;
    box.style.left = `${100 * left}%`;
    box.style.width = `${100 * width}%`;
    for (const event of ["pointerenter", "focus"]) box.addEventListener(event, () => this.describe(frame));
    return box;
  }

  /** @param {Frame} frame */
  describe(frame) {
    const [base, candidate] = [frame.base, frame.candidate].map((cost) => formatAmount(cost, this.data.unit));
    const figures = this.data.differential
      ? `${base} → ${candidate} (${this.change(frame)}), ${formatChange(this.impact(frame))} of the program`
      : `${candidate}, ${formatShare(frame.candidate / (this.whole || 1))} of the program`;
    const blame = this.culprits.has(frame.name) ? "; a finding blames this function" : "";
    const cost = element("span", "dim", `${figures}, callees included${blame}`);
    this.readout.replaceChildren(element("code", "", frame.name), " ", cost);
  }
}

widget("flame", (place, /** @type {FlameData} */ data) => new FlameGraph(place, data));
