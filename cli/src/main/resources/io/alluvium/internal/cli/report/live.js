const POLL_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 120_000;
const NOT_MODIFIED = 304;

/** Gives a new report with its tag, or a trouble, or neither if the known report still holds. */
async function ask(table, knownTag) {
  try {
    const response = await fetch(`tables/${table}`, {
      headers: knownTag ? { "If-None-Match": knownTag } : {},
      signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
    });
    if (response.ok) {
      return { report: await response.json(), tag: response.headers.get("ETag") };
    }
    return response.status === NOT_MODIFIED ? {} : { trouble: `The table cannot be read. ${await response.text()}` };
  } catch {
    return { trouble: 'The server has gone. This page carries on once "alluvium ui" runs again.' };
  }
}

/** Asks for a table's report again and again, while the page is in view. Returns the function that stops it. */
export function follow(table, onReport, onTrouble) {
  let stopped = false;
  let knownTag;
  const poll = async () => {
    const answer = document.hidden && knownTag ? undefined : await ask(table, knownTag);
    if (stopped) {
      return;
    }
    setTimeout(poll, POLL_MILLISECONDS);
    if (answer?.report) {
      knownTag = answer.tag;
      onReport(answer.report);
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
