// Says why a form did not go through. Whatever was typed stays as it is.

import { element } from "./dom.js";

const box = document.getElementById("refusal");

export function clearRefusal(form) {
  box.hidden = true;
  form.querySelectorAll(".error").forEach((error) => (error.hidden = true));
  form.querySelectorAll("[aria-invalid]").forEach((input) => input.removeAttribute("aria-invalid"));
}

export function refuse(heading, ...lines) {
  const items = lines.map((line) => element("li", {}, ...[line].flat()));
  box.replaceChildren(element("strong", {}, heading), element("ul", {}, ...items));
  box.hidden = false;
  box.focus();
  box.scrollIntoView();
}

export function showMistakes(mistakes) {
  const lines = mistakes.map(({ part, label, message }) => {
    if (!part) return label ? `${label}: ${message}` : message;
    Object.assign(part.querySelector(".error"), { textContent: message, hidden: false });
    const input = part.querySelector("input, textarea");
    input?.setAttribute("aria-invalid", "true");
    const link = element("a", { href: "#" }, label);
    link.onclick = (event) => {
      event.preventDefault();
      part.scrollIntoView();
      input?.focus({ preventScroll: true });
    };
    return [link, `: ${message}`];
  });
  refuse("Not saved yet", ...lines);
}

export function showFailure(failure, siteUrl) {
  const elsewhere = (href, words) => element("a", { href, target: "_blank" }, words);
  if (failure.status === 401) {
    const steps = [elsewhere("/sign-in", "Sign in in a new tab"), ", then come back and save again."];
    refuse("Not saved yet", failure.message, steps);
  } else if (failure.status === 409) {
    const steps = [elsewhere(`${siteUrl}/log`, "Open the log"), " and correct it there."];
    refuse("An earlier try was saved, without your latest changes", steps);
  } else if (failure.status === 0 || failure.status >= 500) {
    refuse("No receipt yet", failure.message, "Keep this page open and save again. It will not be logged twice.");
  } else {
    refuse("Not saved", failure.message);
  }
}
