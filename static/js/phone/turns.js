// One run at a time. All the calls that come while it is busy share the next run.
export function inTurn(work) {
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
