// A page of a permit application: shows the questions that its answers call for.

export function followAnswers(form) {
  const reveal = () => {
    const given = new FormData(form);
    for (const part of form.querySelectorAll("[data-when]")) {
      const gates = Object.entries(JSON.parse(part.dataset.when)).filter(([name]) => form.elements[name]);
      if (gates.length) part.hidden = !gates.every(([name, wanted]) => wanted.includes(given.get(name)));
    }
  };
  let unsaved = false;
  form.addEventListener("change", reveal);
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  reveal();
}
