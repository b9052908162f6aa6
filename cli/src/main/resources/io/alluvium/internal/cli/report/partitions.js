import { chosen } from "./address.js";
import { byId, html, setText, setValue, svg } from "./dom.js";
import { count, duration, percent, short, size, sum, whole } from "./format.js";
import { drawTiles, tileLayers, tileSize } from "./tiles.js";

const FIRST_PARTITIONS = 8;
const MORE_PARTITIONS = 100;

/** So many tiles get the whole width. */
const CROWD = 200;

const NAMES = new Intl.Collator("en", { numeric: true });

const partitionLimit = () => Math.max(FIRST_PARTITIONS, Number(chosen("shown")) || 0);

const storedRows = (rowgroups) => sum(rowgroups, (rowgroup) => rowgroup.rows);
const deletedRows = (rowgroups) => sum(rowgroups, (rowgroup) => rowgroup.deleted);
const inState = (rowgroups, state) => rowgroups.filter((rowgroup) => rowgroup.state === state);

/** What each order sorts by, least first. Equal ones go by name, which puts the latest day on top. */
const RANKS = {
  newest: (rowgroups) => -rowgroups.reduce((latest, { arrival }) => Math.max(latest, arrival), 0),
  name: () => 0,
  emptiest: (rowgroups) => storedRows(rowgroups) / rowgroups.length,
  deleted: (rowgroups) => -deletedRows(rowgroups) / Math.max(1, storedRows(rowgroups)),
};

function chosenPartitions(partitions) {
  const order = Object.hasOwn(RANKS, chosen("order")) ? chosen("order") : "name";
  const wanted = chosen("find").trim().toLowerCase();
  const rank = RANKS[order];
  setValue(byId("order"), order);
  setValue(byId("filter"), chosen("find"));
  return partitions
    .filter(({ name }) => name.toLowerCase().includes(wanted))
    .map((partition) => ({ ...partition, rank: rank(partition.rowgroups) }))
    .sort((one, other) => one.rank - other.rank || NAMES.compare(other.name, one.name));
}

function drawLegend(rowgroups) {
  const swatch = { x: 0, y: 0, width: 12, height: 16 };
  const entry = (example, text) =>
    html("li", {}, svg("svg", { ...swatch, "aria-hidden": true }, ...tileLayers([example], 1, () => swatch)), text);
  const state = (name, rows) =>
    entry({ state: name, rows, deleted: 0 }, `${whole(inState(rowgroups, name).length)} ${name.toLowerCase()}`);
  byId("legend").replaceChildren(
    state("COMPRESSED", 1),
    state("CLOSED", 1),
    state("OPEN", 0.6),
    entry({ state: "COMPRESSED", rows: 1, deleted: 1 }, "deleted rows"),
  );
}

/** A countdown for the open rowgroup, and one for the first of the closed. */
function countdowns(rowgroups) {
  return ["CLOSED", "OPEN"].flatMap((state) => {
    const waiting = inState(rowgroups, state);
    return waiting
      .slice(0, 1)
      .map(({ due }) =>
        html(
          "p",
          { class: "quiet" },
          `${whole(waiting.length)} ${state.toLowerCase()}, `,
          html("span", { "data-due": due, "data-state": state }),
        ),
      );
  });
}

function partitionRow({ name, rowgroups }) {
  const deleted = deletedRows(rowgroups);
  const stored = storedRows(rowgroups);
  const facts = [
    `${short(stored - deleted)} ${stored - deleted === 1 ? "row" : "rows"}`,
    size(sum(rowgroups, (rowgroup) => rowgroup.bytes)),
    ...(deleted > 0 ? [`${percent(deleted / stored)}\u00a0deleted`] : []),
  ];
  return html(
    "li",
    {},
    html("div", {}, html("h3", {}, name || "Whole table"), html("p", { class: "quiet" }, facts.join(" · "))),
    html("div", { class: "tiles" }),
    html("div", {}, ...countdowns(rowgroups)),
  );
}

export function drawPartitions({ partitions, maxRows, delay }) {
  const matching = chosenPartitions(partitions);
  const shown = matching.slice(0, partitionLimit());
  drawLegend(partitions.flatMap((partition) => partition.rowgroups));
  byId("partition-controls").hidden = partitions.length < 2 && !byId("filter").value;
  byId("more").hidden = shown.length === matching.length;
  setText(byId("more"), `Show more of ${count(matching.length, "partition")}`);
  const none = partitions.length === 0 ? "There are no rows yet." : "No partition has that in its name.";
  const note = `A full tile holds ${count(maxRows, "row")}. The compression delay is ${delay}.`;
  setText(byId("rowgroups-note"), shown.length === 0 ? none : note);

  byId("partitions").replaceChildren(...shown.map(partitionRow));
  const most = shown.reduce((largest, { rowgroups }) => Math.max(largest, rowgroups.length), 0);
  byId("partitions").classList.toggle("crowded", most > CROWD);
  const places = document.querySelectorAll(".tiles");
  const room = places[0]?.clientWidth;
  for (const [index, partition] of shown.entries()) {
    places[index].append(drawTiles(partition, maxRows, tileSize(most), room));
  }
}

export const morePartitions = () => partitionLimit() + MORE_PARTITIONS;

export function tickCountdowns(now) {
  for (const element of document.querySelectorAll("[data-due]")) {
    const left = element.dataset.due - now;
    const open = element.dataset.state === "OPEN";
    const waiting = `${open ? "due if idle for" : "due in"} ${duration(left)}`;
    setText(element, left > 0 ? waiting : `due ${duration(-left)} ago`);
    element.classList.toggle("late", left <= 0 && !open);
  }
}
