// Elements are built here and never parsed from text, so that no name or value can become markup.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A box as part of a path. Thousands in one path draw far faster than an element each. */
export const outline = ({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`;

export function shareCell(share) {
  const bar = html("div", {});
  bar.style.width = `${100 * share}%`;
  return html("td", { class: "share" }, bar);
}

/** Leaves equal text alone, so that it stays selected and a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

/** Leaves an equal value alone, so that the caret stays where it is and an open list stays open. */
export function setValue(control, value) {
  if (control.value !== value) {
    control.value = value;
  }
}

const shownContent = new WeakMap();

/** Replaces an element's children if their data has changed. */
export function update(element, data, build) {
  const content = JSON.stringify(data);
  if (shownContent.get(element) !== content) {
    shownContent.set(element, content);
    element.replaceChildren(...build());
  }
}

/** Redraws, and gives the focus back to whatever has taken the focused element's place. */
export function keepingFocus(redraw) {
  const key = document.activeElement.dataset.key;
  const { scrollX, scrollY } = window;
  redraw();
  if (key) {
    document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  }
  window.scrollTo(scrollX, scrollY);
}
