import { byId, html, svg } from "./dom.js";
import { explorable } from "./explore.js";
import { count, moment, short, whole } from "./format.js";

const SERIES = [
  { field: "rows", title: "Rows", noun: "row", absent: "The log does not say." },
  { field: "files", title: "Files", noun: "file", absent: "The log does not say." },
  {
    field: "lag",
    title: "Lag at commits",
    noun: "message",
    absent: "No ingest job has recorded its lag in these commits.",
  },
];
const PLOT = { left: 44, top: 10, bottom: 86, height: 104 };

/** The least number from `value` up whose half is round too. */
function roundUp(value) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return [1, 2, 3, 4, 6, 8, 10].map((step) => step * magnitude).find((top) => top >= value && top % 2 === 0);
}

function axes(first, last, highest, y, width) {
  const sameDay = moment(first).slice(0, 10) === moment(last).slice(0, 10);
  const time = (value) => (sameDay ? moment(value).slice(11) : moment(value).slice(0, 16));
  return [
    ...[0, highest / 2, highest].flatMap((value) => [
      svg("path", { class: "rule", d: `M${PLOT.left} ${y(value)}H${width}` }),
      svg("text", { x: PLOT.left - 6, y: y(value) + 4, "text-anchor": "end" }, short(value)),
    ]),
    svg("text", { x: PLOT.left, y: PLOT.height - 2 }, time(first)),
    svg("text", { x: width, y: PLOT.height - 2, "text-anchor": "end" }, `${time(last)} UTC`),
  ];
}

/** A value holds until the next commit, so the line goes in steps. */
function chart({ field, title, noun }, points, history, width) {
  const [first, last] = [history[0].time, history.at(-1).time];
  const highest = roundUp(Math.max(...points.map((point) => point[field])));
  // The last commit's step needs some length too.
  const x = ({ time }) => PLOT.left + ((width - PLOT.left - 6) * (time - first)) / Math.max(1, last - first);
  const y = (value) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * value) / highest;
  const steps = points.map((point) => `H${x(point)}V${y(point[field])}`).join("");
  const line = `M${x(points[0])} ${y(points[0][field])}${steps}H${width}`;
  const drawing = svg(
    "svg",
    { width, height: PLOT.height },
    ...axes(first, last, highest, y, width),
    svg("path", { class: "area", d: `${line}V${PLOT.bottom}H${x(points[0])}z` }),
    svg("path", { class: "line", d: line }),
  );
  return explorable(drawing, {
    key: `history ${field}`,
    label: `${title} at ${count(points.length, "commit")}`,
    length: points.length,
    at: (left) => points.findLastIndex((point) => x(point) <= left),
    box: (index) => ({ x: x(points[index]) - 2, y: y(points[index][field]) - 2, width: 4, height: 4 }),
    describe: (index) => {
      const { version, operation, time, [field]: value } = points[index];
      return `${count(value, noun)}\nVersion ${version}: ${operation}\n${moment(time)} UTC`;
    },
  });
}

export function drawHistory({ history, historyFault }) {
  const cards = SERIES.map(({ field }) => html("section", { id: `history-${field}` }));
  byId("history").replaceChildren(...cards);
  const plots = cards.map((card) => card.appendChild(html("div", {})));
  const width = plots[0].clientWidth;
  for (const [index, series] of SERIES.entries()) {
    const points = history.filter((point) => series.field in point);
    const latest = points.length > 0 ? `latest ${whole(points.at(-1)[series.field])}` : "";
    cards[index].prepend(
      html("div", { class: "bar" }, html("h2", {}, series.title), html("p", { class: "quiet" }, latest)),
    );
    const absent = html("p", { class: "quiet" }, historyFault ? "Unknown." : series.absent);
    plots[index].append(points.length > 0 ? chart(series, points, history, width) : absent);
  }
}
