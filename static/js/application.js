// Shows and hides an application page's conditional fields, and guards unsaved answers.

// Most checklist items are included, so typing a location selects "Included".
function includeItem({ target }) {
  const item = target.closest(".tick-off");
  if (item && !item.querySelector(":checked")) item.querySelector("[value=included]").checked = true;
}

export function followAnswers(form) {
  const reveal = () => {
    const given = new FormData(form);
    for (const part of form.querySelectorAll("[data-only-when]")) {
      const [name, ...wanted] = part.dataset.onlyWhen.split("=");
      if (form.elements[name]) part.hidden = !wanted.includes(given.get(name));
    }
  };
  let unsaved = false;
  form.addEventListener("change", reveal);
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", () => {
    unsaved = false;
    // Reload after the Back button, since the cached page predates this save.
    addEventListener("pageshow", () => location.replace(form.action), { once: true });
  });
  form.addEventListener("input", includeItem);
  for (const link of document.querySelectorAll("[data-go]")) {
    link.addEventListener("click", (event) => {
      if (!unsaved || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      form.elements.go.value = link.dataset.go;
      form.requestSubmit();
      // Reset it, since the Back button may restore this page.
      form.elements.go.value = "";
    });
  }
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  reveal();
}
