import { byId, outline, setText, svg } from "./dom.js";

/** The item last looked at in each drawing, which outlives a redraw. */
const positions = new Map();

export function hideTip() {
  byId("tip").hidden = true;
}

function showTip(text, drawing, box) {
  const tip = byId("tip");
  const origin = drawing.getBoundingClientRect();
  tip.hidden = false;
  setText(tip, text);
  const left = Math.min(origin.left + box.x, document.documentElement.clientWidth - tip.offsetWidth - 8);
  tip.style.left = `${window.scrollX + Math.max(8, left)}px`;
  tip.style.top = `${window.scrollY + origin.top + box.y + box.height + 8}px`;
}

/**
 * Lets the pointer and the arrow keys go through a drawing's items, and describes each. The drawing is one tab stop.
 * `at` finds the item at a point, and `box` tells where one is.
 */
export function explorable(drawing, { key, label, length, perRow = 1, at, box, describe }) {
  const cursor = drawing.appendChild(svg("path", { class: "cursor" }));
  const position = () => positions.get(key) ?? length - 1;
  const show = (wanted) => {
    const index = Math.max(0, Math.min(length - 1, wanted));
    positions.set(key, index);
    cursor.setAttribute("d", outline(box(index)));
    showTip(describe(index), drawing, box(index));
  };
  const hide = () => {
    cursor.removeAttribute("d");
    hideTip();
  };
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -perRow, ArrowDown: perRow, Home: -length, End: length };

  drawing.dataset.key = key;
  drawing.tabIndex = 0;
  drawing.role = "application";
  drawing.ariaLabel = `${label}. The arrow keys go through them.`;
  drawing.addEventListener("pointermove", (event) => {
    const origin = drawing.getBoundingClientRect();
    show(at(event.clientX - origin.left, event.clientY - origin.top));
  });
  drawing.addEventListener("pointerleave", hide);
  drawing.addEventListener("keydown", (event) => {
    if (event.key in steps && !event.altKey) {
      event.preventDefault();
      show(position() + steps[event.key]);
    } else if (event.key === "Escape") {
      hide();
    }
  });
  drawing.addEventListener("focusin", () => show(position()));
  drawing.addEventListener("focusout", hide);
  return drawing;
}
