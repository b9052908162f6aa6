// The address holds the whole view, and the page is drawn from the address alone. So a reload, a bookmark, a pasted
// link and the Back button all show what was there.

const choices = () => new URLSearchParams(location.hash.slice(1));

export const chosen = (name) => choices().get(name) ?? "";

/** An empty value takes a choice away. With `replace`, Back does not stop at the view that is left. */
export function choose(changes, replace = false) {
  const all = choices();
  for (const [name, value] of Object.entries(changes)) {
    if (value) {
      all.set(name, value);
    } else {
      all.delete(name);
    }
  }
  if (`${all}` !== `${choices()}`) {
    history[replace ? "replaceState" : "pushState"](null, "", `#${all}`);
  }
}
