// Draws sites from the phone's copy: a row for each, or all that is due at one.

import { withQuery } from "../api.js";
import { DAY, formatTime, serverNow } from "../clock.js";
import { actionButton, byId, element, linkButton } from "../dom.js";
import { tr, trPlural } from "../languages.js";
import { markAnswered, notifyCity, stillUnnoticed } from "./duties.js";
import { closingEntry } from "./overlay.js";

export const formPath = (name, site, more) => withQuery(`/record/${name}`, { site: site.id, ...more });
const phonePath = (site) => withQuery("/phone", { site: site.id });
export const words = (className, ...text) => element("p", { className }, ...text);
const cardList = (cards) => (cards.length ? element("ul", { className: "card rows" }, ...cards) : "");
const isInspection = (duty) => duty.closes_with.includes("inspection");
const isStopped = (site) => site.lists.orders.some(({ open }) => open);
const wasJustInspected = (site, me) => site.pending.some(({ kind, at }) => kind === "inspection" && serverNow(me) - Date.parse(at) < DAY / 2);
const unsentFaults = ({ lists }) => [...lists.defects, ...lists.sediment].filter(({ local, open }) => local && open);
const nextDuty = (site) => site.duties.find((duty) => !closingEntry(duty, site.pending));

// The duties that one inspection settles, less any that something else on this phone has.
function visitOf(site) {
  const all = site.duties.filter(isInspection);
  const left = all.filter((duty) => !closingEntry(duty, site.pending));
  return left.length ? left : all;
}

function dutyParts(duty, me) {
  const lapsed = serverNow(me) > Date.parse(duty.due);
  const marks = [[tr("Advisory"), duty.advisory], [tr("Assumed"), duty.assumed]].filter(([, applies]) => applies);
  const tags = marks.map(([mark]) => element("span", { className: "tag" }, mark));
  if (lapsed && !duty.advisory) tags.unshift(element("span", { className: "pill bad" }, duty.standing === "violation" ? tr("Violation") : tr("Overdue")));
  const task = duty.task && isInspection(duty) ? tr("Inspect") : duty.task;
  const button = task ? linkButton(duty.path, task, duty.pressing || lapsed ? "" : "quiet") : "";
  return { tags: words("meta", ...tags), buttons: element("div", { className: "buttons" }, button) };
}

function dutyCard(duty, site, me) {
  const { tags, buttons } = dutyParts(duty, me);
  const demand = words("demand", element("strong", {}, `${duty.demand}: `), duty.about);
  const twins = isInspection(duty) ? visitOf(site).filter((other) => other !== duty) : [];
  const named = twins.map(({ about, due }) => (serverNow(me) > Date.parse(due) ? tr("{duty} (past its time)", { duty: about }) : about));
  const also = twins.length ? words("cite", tr("Also settles {duties}", { duties: named.join("; ") })) : "";
  const text = element("div", {}, demand, duty.rejection ? words("error typed", duty.rejection) : "", tags, also);
  const card = element("li", { className: "duty" }, text, buttons);
  markAnswered(card, duty, site.pending);
  return card;
}

// The server has not seen these, so they have no deadline yet.
function localFindings(site, me) {
  const card = (kind, task) => ({ id, label }) => {
    const text = element("div", {}, words("demand", label), words("cite", tr("Recorded on this phone. Its deadline shows once it is sent.")));
    const button = me.may_record.includes(kind) ? linkButton(formPath(kind, site, { ref: id }), task, "") : "";
    return element("li", { className: "duty" }, text, element("div", { className: "buttons" }, button));
  };
  const fresh = (list) => list.filter(({ local, open }) => local && open);
  return [
    ...fresh(site.lists.defects).map(card("repair", tr("Record a repair"))),
    ...fresh(site.lists.sediment).map(card("cleanup", tr("Record a clean-up"))),
  ];
}

function siteButtons(site, me, isChosen) {
  const quick = me.staff ? [["city_visit", tr("Visit")]] : JSON.parse(byId("sites").dataset.quick);
  const buttons = quick.map(([name, label]) => linkButton(formPath(name, site), label));
  buttons.push(linkButton(withQuery("/plan", { site: site.id }), tr("Plan")));
  if (!isChosen) buttons.push(linkButton(phonePath(site), tr("Record…")));
  const local = site.lists.controls.filter((control) => control.local).map(({ id }) => id);
  const refs = stillUnnoticed([...site.duties.flatMap((duty) => duty.form_fields.refs ?? []), ...local], site.pending);
  if (refs.length && me.has_city && !me.staff) {
    const label = trPlural("Send the city the notice for {n} control", "Send the city the notice for {n} controls", refs.length);
    buttons.push(actionButton(label, ({ target }) => notifyCity(target, me, site, refs), ""));
  }
  return element("div", { className: "buttons site-buttons" }, ...buttons);
}

function siteRow(site, me) {
  const duty = me.staff ? undefined : nextDuty(site);
  const text = element("div", {}, element("h3", {}, element("a", { href: phonePath(site) }, site.name)));
  const row = element("li", { className: "duty" }, text);
  if (isStopped(site)) text.append(words("meta", element("span", { className: "pill stop" }, tr("Stop-work order"))));
  if (wasJustInspected(site, me)) text.append(words("answer", tr("✓ Inspected")));
  if (duty) {
    const { tags, buttons } = dutyParts(duty, me);
    text.append(words("state", duty.demand), words("cite clipped", duty.about), tags);
    row.append(buttons);
  }
  if (me.staff) row.append(element("div", { className: "buttons" }, linkButton(formPath("city_visit", site), tr("Visit"))));
  const lapses = site.duties.filter((other) => other !== duty && !other.advisory && serverNow(me) > Date.parse(other.due) && !closingEntry(other, site.pending));
  if (lapses.length) text.append(words("state bad", trPlural("{n} more past its time", "{n} more past their time", lapses.length)));
  if (unsentFaults(site).length) text.append(words("state warn", tr("To put right: {defects}", { defects: unsentFaults(site).map(({ label }) => label).join("; ") })));
  if (site.unknown_hours) text.append(words("state warn", tr("Rain unknown")));
  if (site.directions) {
    const link = element("a", { className: "directions", href: site.directions, target: "_blank", rel: "noreferrer" });
    link.append(element("span", {}, site.address ? tr("Directions: {address}", { address: site.address }) : tr("Directions")));
    text.append(link);
  }
  return row;
}

const asOf = (site) => words("cite", tr("As of {time}. Rain since then is not known here.", { time: formatTime(site.asOf, site.timezone) }));

// As `Task.order` ranks them. A fault that is still on this phone counts as a pressing repair.
function inOrder(sites, me) {
  const bits = (...flags) => flags.reduce((sum, flag) => sum * 2 + Boolean(flag), 0);
  const isVisit = (duty) => duty.closes_with.some((kind) => kind.endsWith("inspection"));
  const rank = (duty) => (duty ? bits(duty.awaits_city, !duty.pressing, duty.advisory, serverNow(me) - Date.parse(duty.due) > 2 * DAY, duty.pressing && !isVisit(duty)) : 32);
  const due = (site) => Date.parse(nextDuty(site)?.due ?? "2999");
  const siteRank = (site) => Math.min(rank(nextDuty(site)), unsentFaults(site).length ? 1 : 32);
  return [...sites].sort((a, b) => siteRank(a) - siteRank(b) || due(a) - due(b));
}

export function allSites(sites, me) {
  if (sites.length === 1) return [oneSite(sites[0], me, false)];
  const oldest = [...sites].sort((a, b) => a.asOf - b.asOf)[0];
  return oldest ? [element("section", {}, asOf(oldest), cardList(inOrder(sites, me).map((site) => siteRow(site, me))))] : [];
}

function unknownRain({ briefs, unknown_hours: hours }) {
  const [first, ...more] = briefs.gauge?.lines ?? [trPlural("{n} hour", "{n} hours", hours)];
  return [tr("Rainfall is unknown for {period}.", { period: first }), ...more.map((period) => tr("And for {period}.", { period }))].join(" ");
}

export function oneSite(site, me, isChosen) {
  const cards = [...localFindings(site, me), ...site.duties.filter((duty) => !isInspection(duty) || duty === visitOf(site)[0]).map((duty) => dutyCard(duty, site, me))];
  return element(
    "section",
    {},
    element("h2", {}, site.name),
    asOf(site),
    !isChosen && isStopped(site) ? element("div", { className: "order" }, words("", tr("Stop-work order in force. All construction on this site must stop."))) : "",
    site.unknown_hours ? words("note warn", unknownRain(site)) : "",
    siteButtons(site, me, isChosen),
    cardList(cards),
  );
}

// After an inspection here, returns the next site that is owed one.
export function nextSite(site, others, me) {
  const owed = others.filter((other) => other !== site && nextDuty(other)?.pressing && isInspection(nextDuty(other)));
  if (me.staff || !owed.length || !wasJustInspected(site, me)) return [];
  const heading = element("h2", { className: "minor" }, tr("Next site"));
  return [element("section", { id: "next-site" }, heading, cardList([siteRow(inOrder(owed, me)[0], me)]))];
}
