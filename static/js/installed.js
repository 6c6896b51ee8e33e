// In the installed app, links and GET forms that lead to a file open it in a dialog.

import { tr } from "./languages.js";
import { FileDialog } from "./phone/hand_over.js";

// A generated file's address has its ending, and an uploaded one's has its digest.
const FILE_PATH = /\.(pdf|csv|xlsx|zip|toml|json|geojson|ics)$|\/(photos|documents)\/[0-9a-f]{64}(\/|$)|^\/api\//;

function nameOf(reply) {
  const header = reply.headers.get("Content-Disposition") ?? "";
  const [, encoded] = header.match(/filename\*=UTF-8''([^;]+)/) ?? [];
  const [, quoted, bare] = header.match(/filename=(?:"([^"]+)"|([^;]+))/) ?? [];
  return encoded ? decodeURIComponent(encoded) : (quoted ?? bare);
}

// A file that takes a while answers with its progress page, whose bar the dialog borrows.
async function fetchWithProgress(dialog, url, signal) {
  const reply = await fetch(url, { signal, headers: { Accept: "text/html, */*" } });
  if (reply.status !== 202) return reply;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const file = page.querySelector("#collect")?.getAttribute("href");
  if (!file) {
    dialog.body.replaceChildren(page.querySelector("#how-far"));
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  return fetchWithProgress(dialog, file ?? reply.url, signal);
}

async function fetchInto(dialog, url, name) {
  const stop = new AbortController();
  dialog.root.addEventListener("close", () => stop.abort());
  const reply = await fetchWithProgress(dialog, url, stop.signal);
  const [type] = (reply.headers.get("Content-Type") ?? "").split(";");
  if (reply.ok && type !== "text/html") {
    dialog.offer(new File([await reply.blob()], name || nameOf(reply) || url.pathname.split("/").at(-1), { type }));
  } else if (new URL(reply.url).pathname !== url.pathname) {
    // A sign-in must lead back to this page, and not on to the file.
    const door = new URL(reply.url);
    door.searchParams.set("next", location.pathname + location.search);
    dialog.root.close();
    location.assign(door);
  } else {
    dialog.fail((await reasonIn(reply, type)) ?? tr("The server is down for now."));
  }
}

async function reasonIn(reply, type) {
  if (type.endsWith("json")) return (await reply.json()).detail;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  return page.querySelector("main h1 ~ p")?.textContent;
}

function openIfFile(event, url, name) {
  // The shared log has no other script to decide this, so it loads this one in every browser.
  const isInstalled = navigator.standalone || matchMedia("(display-mode: standalone)").matches;
  if (!isInstalled || event.defaultPrevented || url.origin !== location.origin || !FILE_PATH.test(url.pathname)) return;
  event.preventDefault();
  const dialog = new FileDialog();
  fetchInto(dialog, url, name).catch(() => dialog.fail(tr("The server cannot be reached. Try again with a signal.")));
}

// On the window, so that a page's own handlers come first.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link) openIfFile(event, new URL(link.getAttribute("href"), location.href), link.download);
});

addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const setting = (name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
  if ((setting("method") ?? "get").toLowerCase() !== "get") return;
  const url = new URL(setting("action") ?? "", location.href);
  url.search = new URLSearchParams([...new FormData(form), ...(submitter?.name ? [[submitter.name, submitter.value]] : [])]);
  openIfFile(event, url);
});
