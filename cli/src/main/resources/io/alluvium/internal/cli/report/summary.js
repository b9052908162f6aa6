import { byId, html, setText, update } from "./dom.js";
import { count, percent, short, size, sum, whole } from "./format.js";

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

function verdict({ advice, totals, deadLetters }) {
  const letters = deadLetters.total > 0 ? `, and ${count(deadLetters.total, "dead letter")}` : "";
  if (advice.length > 0) {
    return `▲ Needs attention: ${count(advice.length, "finding")}${letters}`;
  }
  const state = totals.files === 0 ? "The table is empty" : "The table is in good shape";
  return `✓ ${state}${letters.replace("and", "with")}`;
}

function figures({ totals, partitions, maxRows, history, deadLetters }) {
  const rowgroups = partitions.flatMap((partition) => partition.rowgroups);
  const stored = Math.max(
    1,
    sum(rowgroups, (rowgroup) => rowgroup.rows),
  );
  const share = (test) => percent(sum(rowgroups.filter(test), (rowgroup) => rowgroup.rows) / stored);
  const isFull = (rowgroup) => rowgroup.state === "COMPRESSED" && rowgroup.rows >= maxRows;
  const deleted = sum(rowgroups, (rowgroup) => rowgroup.deleted);
  const lag = history.at(-1)?.lag;
  return [
    ["Rows", short(totals.rows), `in ${count(partitions.length, "partition")}`],
    ["Size", size(totals.bytes), `in ${count(totals.files, "file")}`],
    ["In full rowgroups", share(isFull), `${share((rowgroup) => rowgroup.state !== "COMPRESSED")} in the deltastore`],
    ["Deleted", percent(deleted / stored), count(deleted, "row")],
    ["Lag", lag === undefined ? "–" : short(lag), lag === undefined ? "none recorded" : "messages, last commit"],
    ["Dead letters", whole(deadLetters.total), "not yet replayed"],
    ["Tombstones", size(totals.unusedBytes), `${count(totals.unusedFiles, "file")} for vacuum`],
  ];
}

export function drawSummary(report) {
  byId("health").classList.toggle("ailing", report.advice.length > 0);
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
