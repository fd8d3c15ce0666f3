// The control by which a host page lets the reader rename a topic.

import { button, element, setChildren } from "./dom.js";

export function renameControl({ data, onRename, redraw }, topic) {
  const control = element("div", { class: "rp-rename" });
  const opener = button("rp-button", open, "Rename");

  function open() {
    const problem = element("p", { class: "rp-problem", role: "alert" });
    const field = element("input", {
      type: "text",
      dir: "auto",
      maxlength: 200,
      value: data.topics[topic].name,
      "aria-label": `Name of topic ${topic}`,
    });
    const save = element("button", { type: "submit", class: "rp-button" }, "Save");
    const listeners = {
      async onsubmit(event) {
        event.preventDefault();
        const name = field.value.trim() || null;
        save.disabled = true;
        try {
          await onRename(topic, name);
        } catch (error) {
          problem.textContent = error.message;
          save.disabled = false;
          field.focus();
          return;
        }
        data.topics[topic].name = name;
        redraw();
      },
      onkeydown(event) {
        if (event.key === "Escape") close();
      },
    };
    const cancel = button("rp-button", close, "Cancel");
    setChildren(control, element("form", listeners, field, save, cancel), problem);
    field.focus();
    field.select();
  }

  function close() {
    setChildren(control, opener);
    opener.focus();
  }

  return setChildren(control, opener);
}
