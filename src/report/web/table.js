// A sortable, searchable table. Only the rows asked for are in the page, so its length does not matter.
"use strict";

/**
 * @typedef {{title: string, kind: string, unit: string}} Heading
 * @typedef {string | number | [number, number] | null} Value
 * @typedef {[caller: number, callee: number, calls: number | null, cost: number | null]} CallEdge
 * @typedef {[fullName: string, file: string, line: number, remark: string]} Subject Each part may be empty.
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

    this.search = searchBox("Search", (query) => this.filter(query));
    this.status = element("span", "dim");
    this.status.role = "status";
    this.more = button("Show more", () => {
      this.shown += 200;
      this.draw();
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
   * Unknown values come last either way, and an interval sorts by its lower end.
   * @param {number} column
   * @param {number} direction
   */
  sort(column, direction) {
    const keys = this.data.rows.map(({ [column]: value }) => (Array.isArray(value) ? value[0] : value));
    this.order = [...keys.keys()].sort((first, second) => {
      const [a, b] = [keys[first], keys[second]];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return direction * (Number(a > b) - Number(a < b));
    });
    this.filter(this.query);
  }

  /** @param {string} query Each of its words must be in the row. */
  filter(query) {
    const texts = (this.searchTexts ??= this.data.rows.map((values, row) =>
      [...values, ...(this.data.subjects?.[row] ?? [])]
        .filter((value) => typeof value === "string")
        .join(" ")
        .toLowerCase(),
    ));
    const words = query.split(/\s+/);
    this.query = query;
    this.matches = this.order.filter((row) => words.every((word) => texts[row].includes(word)));
    this.shown = DataTable.firstRows;
    this.draw();
  }

  draw() {
    const rows = this.matches.slice(0, this.shown);
    this.body.replaceChildren(
      ...rows.map((row) => element("tr", "", ...this.columns.map((column) => this.cell(row, column)))),
    );
    const all = this.matches.length;
    this.status.textContent = `${formatCount(rows.length)} of ${formatCount(all)}${this.query ? " found" : ""}`;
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
    if (typeof value === "string") return kind === "name" ? this.nameCell(row, value) : element("td", "", value);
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
    if (growth === 0 || (Array.isArray(interval) && interval[0] <= 0 && interval[1] >= 0)) return "dim";
    return growth > 0 ? "bad" : "good";
  }

  /**
   * Choosing a name shows it in full, with its callers and callees.
   * @param {number} row
   * @param {string} name
   */
  nameCell(row, name) {
    const [fullName, file, line, remark] = this.data.subjects?.[row] ?? ["", "", 0, ""];
    const label = element("code", "", name);
    const calls = element("tr", "neighbour");
    const toggle = button(label, () => {
      const opens = toggle.ariaExpanded === "false";
      toggle.ariaExpanded = String(opens);
      label.textContent = (opens && fullName) || name;
      calls.remove();
      const list = element("dl", "", ...this.neighbours(row, 1, "Called by"), ...this.neighbours(row, 0, "Calls"));
      if (opens && list.hasChildNodes()) {
        const cell = element("td", "", list);
        cell.colSpan = this.columns.length;
        calls.replaceChildren(cell);
        toggle.closest("tr")?.after(calls);
      }
    });
    toggle.ariaExpanded = "false";
    toggle.title = fullName || name;
    const place = placeLink(file, line, this.data.sourceUrl);
    return element("td", "name", toggle, element("small", "", remark, remark && file ? " · " : "", place));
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
