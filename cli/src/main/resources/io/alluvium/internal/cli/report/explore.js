import { byId, outline, setText, svg } from "./dom.js";

/** The item last looked at in each drawing, which outlives a redraw. */
const positions = new Map();

const TIP_GAP = 8;

/** The outline of the item that the tip describes. */
let described;

export function hideTip() {
  described?.removeAttribute("d");
  described = undefined;
  byId("tip").hidden = true;
}

/** Below its item, or above where there is no room. It is out of sight while its item is. */
function placeTip() {
  if (!described) {
    return;
  }
  const tip = byId("tip");
  const item = described.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  tip.hidden = item.bottom < 0 || item.top > clientHeight;
  const fitsBelow = item.bottom + tip.offsetHeight + 2 * TIP_GAP <= clientHeight;
  const top = fitsBelow ? item.bottom + TIP_GAP : item.top - tip.offsetHeight - TIP_GAP;
  tip.style.left = `${Math.max(TIP_GAP, Math.min(item.left, clientWidth - tip.offsetWidth - TIP_GAP))}px`;
  tip.style.top = `${Math.max(TIP_GAP, top)}px`;
}

window.addEventListener("scroll", placeTip);
document.addEventListener("pointerdown", hideTip, { capture: true });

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
    hideTip();
    described = cursor;
    cursor.setAttribute("d", outline(box(index)));
    setText(byId("tip"), describe(index));
    placeTip();
  };
  const reveal = (index) => {
    show(index);
    cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
    placeTip();
  };
  const point = (event) => {
    const origin = drawing.getBoundingClientRect();
    show(at(event.clientX - origin.left, event.clientY - origin.top));
  };
  const hide = () => described === cursor && hideTip();
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -perRow, ArrowDown: perRow, Home: -length, End: length };

  drawing.dataset.key = key;
  drawing.tabIndex = 0;
  drawing.role = "application";
  drawing.ariaLabel = `${label}. The arrow keys go through them.`;
  // A finger does not move before it lands, and leaves as soon as it is lifted.
  drawing.addEventListener("pointerdown", point);
  drawing.addEventListener("pointermove", point);
  drawing.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && hide());
  drawing.addEventListener("pointercancel", hide);
  drawing.addEventListener("keydown", (event) => {
    if (event.key in steps && !event.altKey) {
      event.preventDefault();
      reveal(position() + steps[event.key]);
    } else if (event.key === "Escape") {
      hide();
    }
  });
  drawing.addEventListener("focusin", () => show(position()));
  // By now the browser has scrolled to the drawing, which may be taller than the window.
  drawing.addEventListener("keyup", ({ key }) => key === "Tab" && reveal(position()));
  drawing.addEventListener("focusout", hide);
  return drawing;
}
