// A repair link's page. A report goes first, since it is small and its time counts; then its photo.
// Both are kept on the phone until they have arrived. With no script, the forms post themselves.

import { byId, element } from "./dom.js";
import { digestOf, newId } from "./ids.js";
import { tr } from "./languages.js";
import { drop, listAll, lookUp, store } from "./phone/storage.js";

const STALLED_AFTER = 30_000;
const LONGEST_PAUSE = 30_000;
const { link, csrf, photoLimit, photoSignature } = byId("jobs").dataset;
const OWNER = `repair-link:${link}`;
const NAMES = "repair-link:names";
const sending = new Set();
let finished = false;

class Refused extends Error {}

// XMLHttpRequest, because fetch cannot tell a slow upload from one that has stalled.
function send(method, address, body, onProgress = () => {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    let timer;
    const stillMoving = () => {
      clearTimeout(timer);
      timer = setTimeout(() => request.abort(), STALLED_AFTER);
    };
    request.upload.onprogress = ({ loaded, total }) => {
      stillMoving();
      onProgress(loaded / total);
    };
    request.onloadend = () => {
      clearTimeout(timer);
      if (request.status === 204) return resolve();
      // A 400 is a token that has lapsed, which the next visit replaces.
      const isFinal = request.status > 400 && request.status < 500 && ![408, 429].includes(request.status);
      const reason = request.response?.querySelector("main h1 ~ p")?.textContent;
      return reject(isFinal ? new Refused(reason ?? tr("The server refused it.")) : new Error(reason));
    };
    request.open(method, address);
    request.responseType = "document";
    request.setRequestHeader("X-CSRFToken", csrf);
    request.send(body);
    stillMoving();
  });
}

function pause(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}

async function sendUntilItArrives({ number, fields, bytes }, say) {
  const address = `${location.pathname}/${number}`;
  for (let tries = 0; ; tries++) {
    try {
      say(tr("Sending…"));
      await send("POST", address, new URLSearchParams(fields));
      const bar = element("progress", { value: 0, ariaLabel: tr("Photo") });
      say(tr("Reported. Sending the photo…"), bar);
      return await send("PUT", `${address}/photo`, bytes, (share) => (bar.value = share));
    } catch (error) {
      if (error instanceof Refused) throw error;
      say(error.message || tr("No signal. Keep this page open, or open the link again later."));
      await pause(Math.min(1000 * 2 ** tries, LONGEST_PAUSE));
    }
  }
}

async function deliver(report) {
  const card = byId(`job-${report.number}`);
  const [status, fold] = [card?.querySelector(".sending"), card?.querySelector(".report")];
  const say = (...parts) => status?.replaceChildren(...parts);
  if (fold) [status.hidden, fold.hidden] = [false, true];
  card?.querySelector(".outcome")?.remove();
  sending.add(report.number);
  try {
    await sendUntilItArrives(report, say);
    status?.classList.add("good");
    say(tr("Sent. The crew will check it."));
    finished = true;
  } catch (error) {
    if (fold) {
      [status.hidden, fold.hidden, fold.open] = [true, false, true];
      warn(fold, error.message);
      // The report may be in the log already, and would not name another photo.
      fold.querySelector("[name=id]").value = newId().replaceAll("-", "");
    }
  }
  await drop("files", OWNER, [report.number]).catch(() => {});
  sending.delete(report.number);
  // A reload shows what is left, but must not wipe another form that is being filled in.
  if (finished && !sending.size && !document.querySelector(".report[open]:not([hidden])")) location.reload();
}

function warn(root, textContent) {
  Object.assign(root.querySelector(".error"), { textContent, hidden: !textContent });
}

async function readPhoto(file) {
  if (file.size > Number(photoLimit)) throw new Error(tr("A photo may be {size} MB at most.", { size: photoLimit / 2 ** 20 }));
  const bytes = await file.arrayBuffer();
  const start = String.fromCharCode(...new Uint8Array(bytes.slice(0, 16)));
  if (!new RegExp(`^(${photoSignature})`, "s").test(start)) throw new Error(tr("It is not a photo."));
  return bytes;
}

async function submit(form) {
  const [{ id, made_by, note, photo }, number] = [form.elements, form.dataset.number];
  if (sending.has(number)) return;
  sending.add(number);
  try {
    const bytes = await readPhoto(photo.files[0]);
    const fields = { id: id.value, made_by: made_by.value, note: note.value, sha256: await digestOf(bytes) };
    const report = { number, fields, bytes };
    fillNames(made_by.value);
    // If the phone cannot store it, it is still sent while the page stays open.
    await Promise.allSettled([store("files", OWNER, number, report), store("files", NAMES, "last", made_by.value)]);
    await deliver(report);
  } catch (error) {
    sending.delete(number);
    warn(form, error.message);
  }
}

function fillNames(name) {
  for (const input of document.querySelectorAll("[name=made_by]")) input.value ||= name ?? "";
}

for (const form of document.querySelectorAll("form[data-number]")) {
  const [input, taken] = [form.elements.photo, form.querySelector(".taken")];
  // "Fixed" opens the camera at once.
  form.closest("details").querySelector("summary").onclick = ({ currentTarget }) => currentTarget.parentElement.open || input.click();
  input.onchange = async () => {
    const [file] = input.files;
    warn(form, "");
    taken.hidden = true;
    if (!file) return;
    try {
      await readPhoto(file);
      // Most browsers cannot draw HEIC, and then show the picture's name.
      Object.assign(taken, { src: URL.createObjectURL(file), hidden: false });
    } catch (error) {
      warn(form, error.message);
    }
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(form);
  };
}

send("POST", `${location.pathname}/opened`).catch(() => {});
lookUp("files", NAMES, "last").then(fillNames, () => {});
listAll("files", OWNER).then((reports) => reports.forEach(deliver), () => {});
