// A page of a permit application: shows the questions that its answers call for, and keeps what is typed.

// Nearly every checklist item is included, so typing its place is answer enough.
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
    // Restored by the Back button, the page would not know of its own save.
    addEventListener("pageshow", () => location.replace(form.action), { once: true });
  });
  form.addEventListener("input", includeItem);
  for (const link of document.querySelectorAll("[data-go]")) {
    link.addEventListener("click", (event) => {
      if (!unsaved || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      form.elements.go.value = link.dataset.go;
      form.requestSubmit();
      // The Back button may restore this page as it is now.
      form.elements.go.value = "";
    });
  }
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  reveal();
}
