import { choose, chosen } from "./address.js";
import { drawColumns } from "./columns.js";
import { byId, keepingFocus, setText, setValue, update } from "./dom.js";
import { hideTip } from "./explore.js";
import { duration, moment } from "./format.js";
import { drawHistory } from "./history.js";
import { drawLetters } from "./letters.js";
import { follow } from "./live.js";
import { drawPartitions, morePartitions, tickCountdowns } from "./partitions.js";
import { drawSummary, drawVerdict } from "./summary.js";

/** A server that is well answers within two seconds, and is asked again two seconds later. */
const ANSWER_MILLISECONDS = 4000;
const CURRENT_MILLISECONDS = 7000;

/** A file holds its report. A live page asks for one. */
const written = JSON.parse(byId("data").textContent).report;

let current = written;
let confirmedAt = written?.time;
let following;
let trouble;
let tables = [];

const nameOf = (table) => table.split("/").at(-1);

/** A file shows the moment at which it was written, and a live page the last of which it is sure. */
function tick() {
  const waited = following?.waited() ?? 0;
  const notice = waited > ANSWER_MILLISECONDS ? "The server does not answer." : trouble;
  setText(byId("trouble"), notice ?? "");
  byId("trouble").hidden = !notice;
  if (!current) {
    setText(byId("freshness"), notice ? "" : "Loading…");
    return;
  }
  const live = !written && !notice && Date.now() - confirmedAt < CURRENT_MILLISECONDS;
  const stale = !written && !live;
  const now = live ? Date.now() : confirmedAt;
  const age = duration(now - current.lastCommit);
  document.body.classList.toggle("stale", stale);
  document.title = `${drawVerdict(current, stale && confirmedAt)} ${nameOf(current.location)} · Alluvium`;
  setText(
    byId("freshness"),
    live ? `● Watching the table · last commit ${age} ago` : `As of ${moment(now)} UTC, ${age} after the last commit`,
  );
  tickCountdowns(now);
}

function draw() {
  const table = current?.location ?? chosen("table");
  setText(byId("name"), nameOf(table) || "Alluvium");
  setText(byId("about"), current ? `${table} · version ${current.version}` : table);
  document.querySelector("main").hidden = !current;
  if (!current) {
    document.title = "Alluvium";
    setText(byId("verdict"), "");
    hideTip();
    tick();
    return;
  }
  const start = performance.now();
  keepingFocus(() => {
    hideTip();
    drawSummary(current);
    drawPartitions(current);
    drawHistory(current);
    drawColumns(current, chosen("column"));
    drawLetters(current);
    tick();
  });
  performance.clearMeasures();
  performance.measure("draw", { start });
}

function drawTableChoice() {
  update(byId("table"), tables, () => tables.map((table) => new Option(table, table)));
  setValue(byId("table"), chosen("table"));
  byId("table-choice").hidden = tables.every((table) => table === chosen("table"));
}

function hear(answer) {
  tables = answer.tables ?? tables;
  trouble = answer.trouble;
  if (!chosen("table") && tables.length > 0) {
    // From here on the address names the table, which may not be the first after a restart.
    choose({ table: tables[0] }, true);
    showAddress();
    return;
  }
  confirmedAt = answer.confirmed ? Date.now() : confirmedAt;
  drawTableChoice();
  if (answer.report) {
    current = answer.report;
    draw();
  } else {
    tick();
  }
}

function showAddress() {
  if (!written && following?.table !== chosen("table")) {
    following?.stop();
    current = undefined;
    trouble = undefined;
    following = follow(chosen("table"), hear);
    drawTableChoice();
  }
  draw();
}

function show(changes, replace) {
  choose(changes, replace);
  showAddress();
}

// Back takes a search away in one step, and not a letter at a time.
byId("filter").addEventListener("input", ({ target }) => show({ find: target.value }, Boolean(chosen("find"))));
byId("order").addEventListener("change", ({ target }) => show({ order: target.value }));
byId("column").addEventListener("change", ({ target }) => show({ column: target.value }));
byId("columns").addEventListener("click", ({ target }) => target.matches("button") && show({ column: target.value }));
byId("more").addEventListener("click", () => show({ shown: morePartitions() }, true));
byId("table").addEventListener("change", ({ target }) =>
  show({ table: target.value, find: "", shown: "", column: "" }),
);
window.addEventListener("hashchange", showAddress);
window.addEventListener("resize", draw);
document.addEventListener("visibilitychange", tick);
setInterval(tick, 1000);
showAddress();
