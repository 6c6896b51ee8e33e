// Has the day's stops ordered again from the phone's position, which is kept nowhere.

import { canLocate, permissionToLocate } from "../geolocation.js";
import { tr } from "../languages.js";

const findPhone = () => new Promise((found, failed) => navigator.geolocation.getCurrentPosition(found, failed, { timeout: 15_000, maximumAge: 60_000 }));

export class DayStops extends HTMLElement {
  async connectedCallback() {
    const form = this.querySelector("form");
    if (!form || !canLocate()) return;
    form.hidden = false;
    form.onsubmit = (event) => {
      event.preventDefault();
      this.reorder(form);
    };
    if ((await permissionToLocate()) === "granted") this.reorder(form);
  }

  async reorder(form) {
    const status = form.querySelector("[role=status]");
    status.textContent = tr("Finding your position…");
    try {
      const { coords } = await findPhone();
      const body = new URLSearchParams(new FormData(form));
      body.set("position", `${coords.latitude.toFixed(3)}, ${coords.longitude.toFixed(3)}`);
      const reply = await fetch(form.action, { method: "POST", body, redirect: "error" });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      this.replaceChildren(...page.querySelector("day-stops").childNodes);
    } catch {
      status.textContent = tr("The stops could not be ordered from where you are.");
    }
  }
}
