const POLL_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 60_000;

async function ask(table) {
  try {
    const response = await fetch(`tables/${table}`, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
    const text = await response.text();
    return response.ok ? { text } : { trouble: `The table cannot be read. ${text}` };
  } catch {
    return { trouble: 'The server has gone. This page carries on once "alluvium ui" runs again.' };
  }
}

/** Asks for a table's report again and again, while the page is in view. Returns the function that stops it. */
export function follow(table, onReport, onTrouble) {
  let stopped = false;
  let previous;
  const poll = async () => {
    const answer = document.hidden && previous ? undefined : await ask(table);
    if (stopped) {
      return;
    }
    setTimeout(poll, POLL_MILLISECONDS);
    if (answer?.text && answer.text !== previous) {
      previous = answer.text;
      onReport(JSON.parse(answer.text));
    }
    if (answer) {
      onTrouble(answer.trouble);
    }
  };
  poll();
  return () => {
    stopped = true;
  };
}
