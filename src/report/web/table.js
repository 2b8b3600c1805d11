// A sortable, searchable table. Only the rows asked for are in the page, so its length does not matter.
"use strict";

/**
 * @typedef {{title: string, kind: string, unit: string}} Heading
 * @typedef {string | number | [number, number] | null} Value
 * @typedef {[caller: number, callee: number, calls: number | null, cost: number | null]} CallEdge
 * @typedef {[fullName: string, file: string, line: number, remark: string, ...blamedLines: string[]]} Subject
 *   Each part may be empty.
 * @typedef {object} TableData
 * @property {Heading[]} headings The first is of the kind "name".
 * @property {Value[][]} rows
 * @property {Subject[]} [subjects] One for each row.
 * @property {string} sourceUrl
 * @property {CallEdge[]} edges
 * @property {string} edgeUnit
 */

/**
 * A bar from `from` to `to`, as fractions of its track.
 * @param {string} className
 * @param {number} from
 * @param {number} to
 */
function gauge(className, from, to) {
  const bar = element("span", "");
  bar.style.left = `${100 * Math.min(from, to)}%`;
  bar.style.width = `${100 * Math.abs(to - from)}%`;
  return element("span", `gauge ${className}`, bar);
}

/**
 * Only a file within the repository is linked.
 * @param {string} file
 * @param {number} line
 * @param {string} sourceUrl
 */
function placeLink(file, line, sourceUrl) {
  const text = line ? `${file}:${line}` : file;
  const folders = file.split(/[/\\]/);
  if (!sourceUrl || folders[0] === "" || folders[0].endsWith(":") || folders.includes("..")) return text;
  const link = element("a", "", text);
  link.href = sourceUrl + folders.map(encodeURIComponent).join("/") + (line ? `#L${line}` : "");
  return link;
}

class DataTable {
  static firstRows = 15;

  /**
   * @param {Element} place
   * @param {TableData} data
   */
  constructor(place, data) {
    this.data = data;
    this.columns = [...data.headings.keys()].filter((column) => data.rows.some((row) => row[column] !== null));
    this.intervalColumn = data.headings.findIndex((heading) => heading.kind === "interval");
    this.scales = data.headings.map((_, column) =>
      data.rows.reduce((most, row) => Math.max(most, DataTable.extent(row[column])), Number.MIN_VALUE),
    );
    this.order = [...data.rows.keys()];
    this.matches = this.order;
    this.query = "";
    /** @type {string[] | undefined} */
    this.searchTexts = undefined;
    this.shown = DataTable.firstRows;
    /** @type {Set<number>} */
    this.opened = new Set();

    this.search = searchBox("Search", (query) => this.filter(query));
    this.status = element("span", "dim");
    this.status.role = "status";
    this.more = button("Show more", () => {
      const next = this.shown;
      this.shown += 200;
      this.draw();
      this.body.querySelectorAll(":scope > tr:not(.neighbour)")[next]?.querySelector("button")?.focus();
    });
    this.head = element("tr", "", ...this.columns.map((column) => this.headCell(column)));
    this.body = element("tbody", "");
    place.append(
      element("div", "controls", this.search, this.status),
      element("div", "scroll", element("table", "data", element("thead", "", this.head), this.body)),
      element("div", "controls", this.more),
    );
    this.draw();
  }

  /** @param {Value} value */
  static extent(value) {
    if (Array.isArray(value)) return Math.max(-value[0], value[1]);
    return typeof value === "number" ? Math.abs(value) : 0;
  }

  /** @param {number} column */
  isText(column) {
    return ["name", "text"].includes(this.data.headings[column].kind);
  }

  /** @param {number} column */
  headCell(column) {
    const cell = element("th", this.isText(column) ? "" : "number");
    cell.append(
      button(this.data.headings[column].title, () => {
        const rising = cell.ariaSort ? cell.ariaSort === "descending" : this.isText(column);
        for (const other of this.head.children) other.ariaSort = null;
        cell.ariaSort = rising ? "ascending" : "descending";
        this.sort(column, rising ? 1 : -1);
      }),
    );
    return cell;
  }

  /**
   * Unknown values come last either way, an interval sorts by its lower end, and nothing grew more than what is new.
   * @param {number} column
   * @param {number} direction
   */
  sort(column, direction) {
    const keys = this.data.rows.map(({ [column]: value }) => {
      if (typeof value === "string" && !this.isText(column)) return value === "new" ? Infinity : null;
      return Array.isArray(value) ? value[0] : value;
    });
    this.order = [...keys.keys()].sort((first, second) => {
      const [a, b] = [keys[first], keys[second]];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return direction * (Number(a > b) - Number(a < b));
    });
    this.filter(this.query);
  }

  /** @param {string} query */
  filter(query) {
    this.query = query;
    this.matches = this.order;
    if (query) {
      this.searchTexts ??= this.data.rows.map((values, row) => {
        const [fullName, file, line, ...more] = this.data.subjects?.[row] ?? ["", "", 0];
        const texts = values.filter((value) => typeof value === "string");
        return [...texts, fullName, line ? `${file}:${line}` : file, ...more].join(" ").toLowerCase();
      });
      const found = new Set(matchingTexts(this.searchTexts, query));
      this.matches = this.order.filter((row) => found.has(row));
    }
    this.shown = DataTable.firstRows;
    this.draw();
  }

  draw() {
    const rows = this.matches.slice(0, this.shown);
    this.body.replaceChildren(
      ...rows.flatMap((row) => {
        const cells = this.columns.map((column) => {
          const cell = this.cell(row, column);
          if (column > 0) cell.dataset.label = this.data.headings[column].title;
          return cell;
        });
        return [element("tr", "", ...cells), ...(this.opened.has(row) ? [this.openedRow(row)] : [])];
      }),
    );
    const all = this.matches.length;
    const count = `${formatCount(rows.length)} of ${formatCount(all)}${this.query ? " found" : ""}`;
    this.status.textContent = all > 0 || !this.query ? count : "Nothing matches";
    this.more.hidden = rows.length === all;
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  cell(row, column) {
    const { kind, unit } = this.data.headings[column];
    const value = this.data.rows[row][column];
    if (value === null) return element("td", "");
    if (typeof value === "string") {
      if (kind === "name") return this.nameCell(row, value);
      return element("td", this.isText(column) ? "" : `number ${this.tone(row, value === "new" ? 1 : 0)}`, value);
    }
    const position = (/** @type {number} */ growth) => 0.5 + growth / this.scales[column] / 2;
    const tone = this.tone(row, typeof value === "number" ? value : value[0] + value[1]);
    if (Array.isArray(value)) {
      const text = value.map((end) => formatGrowth(end, unit)).join(" to ");
      return element("td", "number", text, gauge(`signed ${tone}`, position(value[0]), position(value[1])));
    }
    switch (kind) {
      case "growth": {
        const bar = this.columns.includes(this.intervalColumn) ? "" : gauge("signed", 0.5, position(value));
        return element("td", `number ${tone}`, formatGrowth(value, unit), bar);
      }
      case "change":
        return element("td", `number ${tone}`, formatChange(value));
      case "bar":
        return element("td", "number", formatShare(value), gauge("", 0, value / this.scales[column]));
      default:
        return element("td", "number", formatAmount(value, unit));
    }
  }

  /**
   * A change that may be noise gets no colour.
   * @param {number} row
   * @param {number} growth
   */
  tone(row, growth) {
    const interval = this.data.rows[row][this.intervalColumn];
    const mayBeNoise = Array.isArray(interval) ? interval[0] <= 0 && interval[1] >= 0 : typeof interval === "string";
    if (growth === 0 || mayBeNoise) return "dim";
    return growth > 0 ? "bad" : "good";
  }

  /**
   * Choosing a name shows it in full, with its callers and callees.
   * @param {number} row
   * @param {string} name
   */
  nameCell(row, name) {
    const [fullName, file, line, remark] = this.data.subjects?.[row] ?? ["", "", 0, ""];
    const toggle = button(element("code", "", name), () => {
      const own = toggle.closest("tr");
      if (this.opened.delete(row)) {
        own?.nextElementSibling?.remove();
      } else {
        this.opened.add(row);
        own?.after(this.openedRow(row));
      }
      toggle.ariaExpanded = String(this.opened.has(row));
    });
    toggle.ariaExpanded = String(this.opened.has(row));
    toggle.title = fullName || name;
    const place = placeLink(file, line, this.data.sourceUrl);
    return element("td", "name", toggle, element("small", "", remark, remark && file ? " · " : "", place));
  }

  /** @param {number} row */
  openedRow(row) {
    const name = element("code", "full-name", this.data.subjects?.[row][0] || String(this.data.rows[row][0]));
    const list = element("dl", "", ...this.neighbours(row, 1, "Called by"), ...this.neighbours(row, 0, "Calls"));
    const cell = element("td", "", name, list);
    cell.colSpan = this.columns.length;
    return element("tr", "neighbour", cell);
  }

  /**
   * @param {number} row
   * @param {0 | 1} end Which end of an edge the row is at.
   * @param {string} label
   */
  neighbours(row, end, label) {
    const most = 20;
    const edges = this.data.edges.filter((edge) => edge[end] === row);
    edges.sort((a, b) => (b[3] ?? 0) - (a[3] ?? 0) || (b[2] ?? 0) - (a[2] ?? 0));
    const lines = edges.slice(0, most).map(([caller, callee, calls, cost]) => {
      const name = String(this.data.rows[end ? caller : callee][0]);
      const figures = [
        cost === null ? "" : formatAmount(cost, this.data.edgeUnit),
        calls === null ? "" : `${formatCount(calls)} ${calls === 1 ? "call" : "calls"}`,
      ];
      const find = button(element("code", "", name), () => {
        this.search.value = name;
        this.filter(name.toLowerCase());
      });
      return element("div", "", find, ` ${figures.filter(Boolean).join(", ")}`);
    });
    if (edges.length > most) lines.push(element("div", "", `and ${formatCount(edges.length - most)} more`));
    return edges.length ? [element("dt", "", label), element("dd", "", ...lines)] : [];
  }
}

widget("table", (place, /** @type {TableData} */ data) => new DataTable(place, data));
