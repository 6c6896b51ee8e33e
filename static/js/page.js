// The script of the pages that the server draws.

import { byId } from "./dom.js";
import { followAnswers } from "./application.js";
import { offerToLocate } from "./forms/locate.js";
import { markAnswered, notifyCity, stillUnnoticed } from "./phone/duties.js";
import { entriesSince } from "./phone/overlay.js";
import { becomeOwner, findMe, leavePhone } from "./phone/people.js";
import { queued, watch } from "./phone/queue.js";
import { start, unsentWork } from "./phone/start.js";

const { user, now: drawnAt } = document.body.dataset;
const notifyButton = document.querySelector("[data-notify]");
// Kept here after they leave the queue, since this page still shows the duties from before them.
let sentVisits = [];

async function showQueued() {
  const inQueue = await queued(user);
  const visits = [...inQueue, ...sentVisits.filter(({ key }) => !inQueue.some((visit) => visit.key === key))];
  sentVisits = visits.filter(({ receipt }) => receipt);
  const since = (siteId) => entriesSince(visits, siteId, Date.parse(drawnAt));
  for (const card of document.querySelectorAll("[data-duty]")) {
    markAnswered(card, JSON.parse(card.dataset.duty), since(card.dataset.site));
  }
  if (notifyButton) {
    const site = JSON.parse(notifyButton.dataset.notify);
    notifyButton.hidden = !stillUnnoticed(site.refs, since(site.id)).length;
  }
}

async function sendNotice() {
  const site = JSON.parse(notifyButton.dataset.notify);
  const latest = Date.parse(drawnAt);
  const me = (await findMe(user)) ?? { email: user, drift: latest - performance.timeOrigin, latest };
  await notifyCity(notifyButton, { ...me, latest: Math.max(me.latest, latest) }, site, site.refs);
}

function guardSignOut(form) {
  const leave = () => leavePhone(user).then(() => form.submit());
  byId("unsent-warning").querySelector("button").onclick = leave;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if ((await unsentWork(user)).words) byId("unsent-warning").hidden = false;
    else leave();
  };
}

// Says so at once, instead of after the upload.
function checkSize({ target }) {
  const limit = Number(target.dataset.limit);
  const fits = [...target.files].every(({ size }) => size <= limit);
  target.setCustomValidity(fits ? "" : `This file is over ${limit / 2 ** 20} MB.`);
  target.reportValidity();
  target.form.querySelector("button").disabled = !fits;
}

// On a phone the row of filters scrolls, and a chosen one out of sight would leave the list looking whole.
function revealFilter(chosen) {
  const { left, width } = chosen.getBoundingClientRect();
  chosen.parentElement.scrollBy(left - (innerWidth - width) / 2, 0);
}

document.querySelectorAll(".scrolls > [aria-current]").forEach(revealFilter);
for (const input of document.querySelectorAll("[data-limit]")) input.onchange = checkSize;
if (byId("answers")) followAnswers(byId("answers"));
if (byId("locate")) offerToLocate(byId("locate"));
if (byId("sign-out")) guardSignOut(byId("sign-out"));
if (notifyButton) notifyButton.onclick = sendNotice;
if (byId("install-hint")) {
  byId("install-hint").hidden = !(isSecureContext && matchMedia("(pointer: coarse) and (display-mode: browser)").matches);
}
await becomeOwner(user);
watch(showQueued);
start(user, { changed: location.pathname === "/" || Boolean(document.querySelector("main > [role=status]")) });
