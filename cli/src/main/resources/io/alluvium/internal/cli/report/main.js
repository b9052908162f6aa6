import { drawColumns } from "./columns.js";
import { byId, keepingFocus, setText } from "./dom.js";
import { hideTip } from "./explore.js";
import { duration, moment } from "./format.js";
import { drawHistory } from "./history.js";
import { drawLetters } from "./letters.js";
import { follow } from "./live.js";
import { drawPartitions, showMorePartitions, tickCountdowns } from "./partitions.js";
import { drawSummary, needsAttention } from "./summary.js";

/** A file holds its report. A live page holds the names of its tables. */
const given = JSON.parse(byId("data").textContent);

/** The table and the column are kept in the address, so that they outlive a reload and can be bookmarked. */
const choices = new URLSearchParams(location.hash.slice(1));

let current = given.report;
let stopFollowing = () => {};

function choose(name, value) {
  choices.set(name, value);
  location.replace(`#${choices}`);
}

/** A file shows the moment at which it was written, and so does a page that has lost its table. */
function tick() {
  if (current) {
    const live = given.tables && byId("trouble").hidden;
    const now = live ? Date.now() : current.time;
    const age = duration(now - current.lastCommit);
    setText(
      byId("freshness"),
      live ? `● Live · last commit ${age} ago` : `As of ${moment(now)} UTC, ${age} after the last commit`,
    );
    tickCountdowns(now);
  }
}

function draw() {
  document.querySelector("main").hidden = !current;
  if (!current) {
    return;
  }
  const start = performance.now();
  const name = current.location.split("/").at(-1);
  document.title = `${needsAttention(current) ? "▲" : "✓"} ${name} · Alluvium`;
  setText(byId("name"), name);
  setText(byId("about"), `${current.location} · version ${current.version}`);
  keepingFocus(() => {
    hideTip();
    drawSummary(current);
    drawPartitions(current);
    drawHistory(current);
    drawColumns(current, choices.get("column"));
    drawLetters(current);
    tick();
  });
  performance.clearMeasures();
  performance.measure("draw", { start });
}

function showTrouble(trouble) {
  setText(byId("trouble"), trouble ?? "");
  byId("trouble").hidden = !trouble;
  document.body.classList.toggle("stale", Boolean(trouble));
  tick();
}

function showReport(report) {
  current = report;
  draw();
}

function followChosenTable() {
  stopFollowing();
  showReport(undefined);
  setText(byId("name"), "Alluvium");
  setText(byId("about"), given.tables[byId("table").selectedIndex]);
  setText(byId("freshness"), "Loading…");
  stopFollowing = follow(byId("table").selectedIndex, showReport, showTrouble);
}

function chooseColumn(name) {
  choose("column", name);
  draw();
}

byId("filter").addEventListener("input", draw);
byId("order").addEventListener("change", draw);
byId("column").addEventListener("change", () => chooseColumn(byId("column").value));
byId("columns").addEventListener("click", ({ target }) => target.matches("button") && chooseColumn(target.value));
byId("more").addEventListener("click", () => {
  showMorePartitions();
  draw();
});
byId("table").addEventListener("change", () => {
  choose("table", byId("table").value);
  followChosenTable();
});
window.addEventListener("resize", draw);
setInterval(tick, 1000);

if (given.tables) {
  byId("table").append(...given.tables.map((table) => new Option(table, table)));
  byId("table").selectedIndex = Math.max(0, given.tables.indexOf(choices.get("table")));
  byId("table-choice").hidden = given.tables.length < 2;
  followChosenTable();
} else {
  draw();
}
