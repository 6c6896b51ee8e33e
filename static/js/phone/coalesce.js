// Wraps `work` so that runs never overlap. Calls made while it is busy share the next run.
export function coalesced(work) {
  let turn = Promise.resolve();
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    turn = turn.then(() => {
      waiting = false;
      return work();
    });
  };
}
