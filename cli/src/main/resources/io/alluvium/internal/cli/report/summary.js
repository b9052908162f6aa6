import { byId, html, setText, update } from "./dom.js";
import { count, duration, percent, short, size, sum, whole } from "./format.js";

function adviceItem({ finding, evidence, command }) {
  const title = finding[0].toUpperCase() + finding.slice(1).replaceAll("-", " ");
  const code = html("code", {}, command);
  const copy = html("button", { type: "button", "data-key": `copy ${finding}` }, "Copy");
  copy.addEventListener("click", () => {
    // The selection is what remains where a browser withholds the clipboard.
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(command).then(() => setText(copy, "Copied"), console.info);
  });
  return html(
    "li",
    { "data-finding": finding },
    html("p", {}, html("strong", {}, `${title}. `), evidence),
    html("div", { class: "command" }, code, copy),
  );
}

const INGEST_TROUBLES = {
  BEHIND: "ingest is behind",
  STALLED: "ingest has stalled",
  BROKEN: "ingest cannot carry on",
  UNKNOWN: "the lag is unknown",
};

function troubles({ advice, ingest }) {
  return [INGEST_TROUBLES[ingest?.state], advice.length > 0 && count(advice.length, "finding")].filter(Boolean);
}

export const needsAttention = (report) => troubles(report).length > 0;

function verdict(report) {
  const letters = report.deadLetters.total > 0 ? [count(report.deadLetters.total, "dead letter")] : [];
  if (needsAttention(report)) {
    return `▲ Needs attention: ${[...troubles(report), ...letters].join(", ")}`;
  }
  return [`✓ The table is ${report.totals.files === 0 ? "empty" : "in good shape"}`, ...letters].join(", with ");
}

function describeIngest({ messages, age, problems }) {
  return problems.join(" ") || `The oldest of ${count(messages, "unread message")} has waited ${duration(age)}.`;
}

function lagFigure({ ingest, history }) {
  if (ingest?.problems.length === 0) {
    return [short(ingest.messages), ingest.messages > 0 ? `oldest ${duration(ingest.age)}` : "caught up"];
  }
  const recorded = history.at(-1)?.lag;
  return recorded === undefined ? ["–", "none recorded"] : [short(recorded), "at the last commit"];
}

function figures(report) {
  const { totals, partitions, maxRows, deadLetters } = report;
  const rowgroups = partitions.flatMap((partition) => partition.rowgroups);
  const stored = Math.max(
    1,
    sum(rowgroups, (rowgroup) => rowgroup.rows),
  );
  const share = (test) => percent(sum(rowgroups.filter(test), (rowgroup) => rowgroup.rows) / stored);
  const isFull = (rowgroup) => rowgroup.state === "COMPRESSED" && rowgroup.rows >= maxRows;
  const deleted = sum(rowgroups, (rowgroup) => rowgroup.deleted);
  return [
    ["Rows", short(totals.rows), `in ${count(partitions.length, "partition")}`],
    ["Size", size(totals.bytes), `in ${count(totals.files, "file")}`],
    ["In full rowgroups", share(isFull), `${share((rowgroup) => rowgroup.state !== "COMPRESSED")} in the deltastore`],
    ["Deleted", percent(deleted / stored), count(deleted, "row")],
    ["Lag", ...lagFigure(report)],
    ["Dead letters", whole(deadLetters.total), "not yet replayed"],
    ["Tombstones", size(totals.unusedBytes), `${count(totals.unusedFiles, "file")} for vacuum`],
  ];
}

export function drawSummary(report) {
  byId("health").classList.toggle("ailing", needsAttention(report));
  byId("ingest").hidden = !INGEST_TROUBLES[report.ingest?.state];
  setText(byId("ingest"), report.ingest ? describeIngest(report.ingest) : "");
  setText(byId("verdict"), verdict(report));
  update(byId("advice"), report.advice, () => report.advice.map(adviceItem));
  const all = figures(report);
  update(byId("figures"), all, () =>
    all.map(([name, figure, note]) =>
      html(
        "div",
        {},
        html("dt", { class: "quiet" }, name),
        html("dd", { class: "figure" }, figure),
        html("dd", { class: "quiet" }, note),
      ),
    ),
  );
}
