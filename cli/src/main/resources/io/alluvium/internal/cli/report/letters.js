import { byId, html, setText, shareCell, update } from "./dom.js";
import { count, sum, whole } from "./format.js";

export function drawLetters({ deadLetters: { total, counted, reasons, faults } }) {
  const others = counted - sum(reasons, (reason) => reason.count);
  const rows = others > 0 ? [...reasons, { text: "Other reasons", count: others }] : reasons;
  const largest = Math.max(...rows.map((reason) => reason.count));
  const part = counted < total && faults.length === 0 ? `, of which these are the newest ${whole(counted)}` : "";
  const note = `${count(total, "message")} could not become rows${part}. "alluvium replay" tries them again.`;
  const unknown = faults.length > 0 && `${total === undefined ? "Their number is" : "Some reasons are"} unknown.`;
  setText(byId("letters-note"), [total > 0 && note, unknown, ...faults].filter(Boolean).join(" ") || "None.");
  update(byId("letters"), rows, () =>
    rows.map((reason) =>
      html(
        "tr",
        {},
        html("td", { class: "number" }, whole(reason.count)),
        shareCell(reason.count / largest),
        html("td", {}, reason.text),
      ),
    ),
  );
}
