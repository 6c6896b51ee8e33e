// What can be pinned on the plan, each with its state in words and a tone.

import { answerTo } from "../phone/overlay.js";

const LAPSED = ["violation", "overdue"];

function stateOf(thing, site) {
  if (site.lists.defects.some(({ id, item, open }) => open && [id, item].includes(thing.id))) {
    return { state: "Needs repair", tone: "bad" };
  }
  const [duty] = site.duties.filter(({ subject, ...owed }) => subject === thing.id && !answerTo(owed, site.pending));
  if (duty) return { state: duty.demand, tone: LAPSED.includes(duty.standing) ? "bad" : "warn" };
  return thing.local ? { state: "Recorded on this phone", tone: "warn" } : { state: "Nothing open", tone: "good" };
}

export function thingsOn(site) {
  const { controls, stockpiles, defects } = site.lists;
  return [...controls, ...stockpiles, ...defects]
    .filter(({ open }) => open)
    .map((thing, index) => {
      const pin = site.pins[thing.id];
      const spot = site.plan.sheets.includes(pin?.sheet) ? pin : null;
      return { ...thing, ...stateOf(thing, site), number: index + 1, spot };
    });
}
