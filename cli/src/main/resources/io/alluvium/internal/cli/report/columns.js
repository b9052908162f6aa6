import { byId, html, outline, setText, shareCell, svg, update } from "./dom.js";
import { explorable } from "./explore.js";
import { count, percent, size } from "./format.js";

const RANGES_HEIGHT = 250;
const ENCODINGS = {
  PLAIN_DICTIONARY: "dictionary",
  RLE_DICTIONARY: "dictionary",
  DELTA_BINARY_PACKED: "delta",
  DELTA_BYTE_ARRAY: "prefix",
  DELTA_LENGTH_BYTE_ARRAY: "delta length",
};

/** The column that each table was first shown with, which a later report does not change under the reader's eyes. */
const firstColumns = new Map();

/** The reader's choice, or one that queries filter on, or the one that rows are most ordered by. */
function chosenColumn(table, { all, filtered }, choice) {
  const named = (name) => all.find((column) => column.name === name);
  const narrowest = all
    .filter((column) => column.ranges.length > 0)
    .sort((one, other) => (one.overlap ?? 1) - (other.overlap ?? 1));
  const first = named(firstColumns.get(table)) ?? named(filtered[0]) ?? narrowest[0] ?? all[0];
  firstColumns.set(table, first?.name);
  return named(choice) ?? first;
}

function columnRow({ name, share, bytesPerRow, encodings, codecs, overlap }, bytes, largest, chosen) {
  const words = (names) => [...new Set(names.map((each) => ENCODINGS[each] ?? each.toLowerCase()))].join(", ");
  const attributes = { type: "button", value: name, "data-key": `column ${name}`, "aria-pressed": chosen };
  return html(
    "tr",
    {},
    html("td", {}, html("button", attributes, name)),
    html("td", { class: "number" }, size(share * bytes)),
    shareCell(share / largest),
    html("td", { class: "number" }, bytesPerRow.toFixed(2)),
    html("td", {}, words(encodings), html("span", { class: "quiet" }, ` · ${words(codecs)}`)),
    html("td", { class: "number" }, overlap === undefined ? "–" : percent(overlap)),
  );
}

/** A bar for each rowgroup, from its minimum to its maximum. A staircase is good, and a block is bad. */
function rangeChart({ name, ranges }, width) {
  const lowest = ranges.reduce((one, other) => (other.from < one.from ? other : one));
  const highest = ranges.reduce((one, other) => (other.to > one.to ? other : one));
  const x = (value) => ((width - 2) * (value - lowest.from)) / (highest.to - lowest.from || 1);
  const pitch = Math.min(18, RANGES_HEIGHT / ranges.length);
  const box = (index) => {
    const { from, to } = ranges[index];
    return { x: x(from), y: index * pitch, width: x(to) - x(from) + 2, height: 0.7 * pitch };
  };
  const height = pitch * ranges.length;
  const borders = ranges.map(({ partition }, index) =>
    index > 0 && partition !== ranges[index - 1].partition ? `M0 ${(index - 0.15) * pitch}H${width}` : "",
  );
  const drawing = svg(
    "svg",
    { width, height },
    svg("path", { class: "rule", d: `${borders.join("")}M0 ${height}H${width}` }),
    svg("path", { class: "range", d: ranges.map((_, index) => outline(box(index))).join("") }),
  );
  explorable(drawing, {
    key: "ranges",
    label: `${count(ranges.length, "range")} of ${name}`,
    length: ranges.length,
    at: (_, y) => Math.floor(y / pitch),
    box,
    describe: (index) => `${ranges[index].partition || name}\nFrom ${ranges[index].min}\nTo ${ranges[index].max}`,
  });
  return [drawing, html("div", { class: "bar quiet" }, html("p", {}, lowest.min), html("p", {}, highest.max))];
}

function rangesNote(column) {
  if (!column?.ranges.length) {
    return "There is no minimum and maximum to draw.";
  }
  if (column.overlap === undefined) {
    return "A bar spans one rowgroup's values. No two share a partition.";
  }
  const share = percent(column.overlap);
  return `A bar spans one rowgroup's values, and meets ${share} of the others in its partition. The fewer, the more a filter skips.`;
}

export function drawColumns({ location: table, columns, totals }, choice) {
  const { all, sampled, compressed } = columns;
  const chosen = chosenColumn(table, columns, choice);
  const source = `From the footers of ${count(sampled, compressed ? "compressed rowgroup" : "delta file")}.`;
  setText(byId("columns-note"), all.length > 0 ? source : "There are no files whose footers could be read.");
  byId("columns").parentElement.hidden = all.length === 0;
  byId("columns").replaceChildren(
    ...all.map((column) => columnRow(column, totals.bytes, all[0].share, column === chosen)),
  );

  const names = all.map((column) => column.name).sort();
  update(byId("column"), names, () => names.map((name) => new Option(name, name)));
  byId("column").hidden = !chosen;
  byId("column").value = chosen?.name;
  setText(byId("ranges-note"), rangesNote(chosen));
  const drawn = chosen?.ranges.length ? rangeChart(chosen, byId("ranges").clientWidth) : [];
  byId("ranges").replaceChildren(...drawn);
}
