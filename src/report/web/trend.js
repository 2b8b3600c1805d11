// One workload on the trend page: its main charts, and a table of every series that opens their charts.
"use strict";

/** @typedef {TableData & {trend: TrendData, view: Viewport, series: TrendSeries[]}} SeriesTableData */

class SeriesTable extends DataTable {
  /**
   * @param {Element} place
   * @param {TrendData} trend
   * @param {TrendSeries[]} series
   * @param {Viewport} view
   */
  constructor(place, trend, series, view) {
    const severalEvents = series.some((one) => one.isFunction && one.event !== series[0].event);
    const headings = [
      [series[0].isFunction ? "Function" : "Series", "name"],
      ["Of the program", "change"],
      ["Change", "change"],
      ["Now", "level"],
      ["Steps", "history"],
      ["Cost", "text"],
    ].map(([title, kind]) => ({ title, kind, unit: "" }));
    const rows = series.map((one) => [
      one.name,
      one.isFunction ? one.impact : null,
      one.pinned ? (one.newest - one.pinned) / Math.abs(one.pinned) : one.newest ? "new" : null,
      one.newest,
      one.values.length ? one.steps.length : null,
      severalEvents ? one.event : null,
    ]);
    /** @type {SeriesTableData} */
    const data = { headings, rows, sourceUrl: "", edges: [], edgeUnit: "", trend, view, series };
    super(place, data);
  }

  /** The base class draws before this one could set a field. */
  get source() {
    return /** @type {SeriesTableData} */ (this.data);
  }

  /**
   * @override
   * @param {number} row
   * @param {number} column
   */
  cell(row, column) {
    const { newest, unit, values, steps } = this.source.series[row];
    const { kind } = this.data.headings[column];
    if (kind === "level") return element("td", "number", formatAmount(newest, unit));
    if (kind !== "history" || !values.length) return super.cell(row, column);
    const [low, high] = valueRange(values);
    const runWidth = 138 / (values.length - 1 || 1);
    const d = linePath(values, (i) => 1 + i * runWidth, (value) => (20 * (high - value)) / (high - low));
    const spark = shape("svg", { class: "spark", "aria-hidden": "true" }, shape("path", { class: "line", d }));
    return element("td", "number", String(steps.length), spark);
  }

  /**
   * The name in full, with its chart.
   * @override
   * @param {number} row
   */
  openedRow(row) {
    const { trend, view, series } = this.source;
    const chart = series[row].values.length ? new Chart(trend, series[row], view) : undefined;
    const cell = element("td", "", chart?.node ?? `${series[row].name}: only the most notable functions have a chart.`);
    cell.colSpan = this.columns.length;
    return element("tr", "opened", cell);
  }
}

/** @param {Viewport} view */
function zoomControls(view) {
  const all = button("All runs", () => view.show(0, view.count - 1));
  all.disabled = true;
  view.addEventListener("zoom", () => (all.disabled = view.last - view.first === view.count - 1));
  const latest = [14, 30, 90]
    .filter((count) => count < view.count)
    .map((count) => button(`Last ${count}`, () => view.show(view.count - count, view.count - 1)));
  const legend =
    "Click a run to hold it, drag to zoom. ▲▼ step, ◆ other machine or compiler, • within the limits";
  return element("div", "controls", ...latest, all, element("span", "dim", legend));
}

widget("trend", (place, /** @type {TrendData} */ data) => {
  const mostCharts = 7;
  const view = new Viewport(data.runs.length);
  const fails = (/** @type {TrendSeries} */ one) => [...one.steps, one.creep].some((it) => it?.status === "fail");
  const totals = data.series.filter((one) => !one.isFunction).sort((a, b) => Number(fails(b)) - Number(fails(a)));
  const functions = data.series.filter((one) => one.isFunction);
  const charted = [...totals.slice(0, mostCharts), ...functions.filter(fails).slice(0, 2)];
  place.append(zoomControls(view), element("div", "charts", ...charted.map((one) => new Chart(data, one, view).node)));

  for (const listed of [totals.length > mostCharts ? totals : [], functions].filter((list) => list.length)) {
    const table = element("div", "");
    const pinned = element("code", "", data.runs[data.pinned].name);
    place.append(element("h3", "movers", "Biggest movers since ", pinned), table);
    new SeriesTable(table, data, listed.sort((a, b) => Math.abs(b.impact) - Math.abs(a.impact)), view);
  }
});
