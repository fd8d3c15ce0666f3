// What the data- attributes of links, forms and fields do.

import { fetchPage, refresh, showTrouble } from "./live.js";

document.addEventListener("submit", (event) => {
  const form = event.target;
  const isDisabled = event.submitter?.ariaDisabled === "true";
  if (isDisabled || ("confirm" in form.dataset && !confirm(form.dataset.confirm))) {
    event.preventDefault();
  } else if ("inPlace" in form.dataset) {
    event.preventDefault();
    refresh(form);
  }
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-in-place]");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    showQuery(link.search);
  }
  if (event.target.dataset?.copy) copy(event.target);
});

document.addEventListener("change", ({ target: field }) => {
  if (field.form && "onChange" in field.form.dataset) {
    showQuery(`?${new URLSearchParams(new FormData(field.form))}`);
  }
  if (field.dataset.changes) replacePart(field);
  if (field.dataset.largest) {
    const isTooLarge = field.files[0]?.size > Number(field.dataset.largest);
    field.setCustomValidity(isTooLarge ? field.dataset.tooLarge : "");
    field.reportValidity();
  }
});

function showQuery(query) {
  history.replaceState(null, "", query);
  refresh();
}

/** Replace the part of a form that depends on a field, as a model's parameters do. */
async function replacePart(field) {
  const { corpus, model } = field.form.elements;
  const query = () => `?${new URLSearchParams({ corpus: corpus.value, model: model.value })}`;
  const [id, asked] = [field.dataset.changes, query()];
  try {
    const page = await fetchPage(field.form.action + asked);
    if (query() !== asked) return await replacePart(field);
    const [old, wanted] = [document, page].map((each) => each.getElementById(id));
    if (wanted) old?.replaceWith(wanted);
    field.removeAttribute("aria-invalid");
  } catch (error) {
    showTrouble(error.message);
  }
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source); // browsers keep the clipboard from remote pages
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function showMistakes() {
  const fields = [...document.querySelectorAll('[aria-invalid="true"]')];
  for (const field of fields) field.closest("details")?.setAttribute("open", "");
  const first = fields.find((field) => field.checkVisibility());
  first?.focus({ preventScroll: true });
  first?.scrollIntoView({ block: "center" });
}

showMistakes();
