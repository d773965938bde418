// The editor's buttons, and what it has to say about the file and the program.

import { openAdding } from "editor/adding.js";
import { exportMenu } from "editor/exporting.js";
import { isTyping } from "editor/fields.js";
import { morph } from "editor/morph.js";
import { isScheduling, runGoals } from "editor/proposal.js";
import { change, complain, isOffline, model, plan, status } from "editor/session.js";
import { areSettingsOpen, toggleSettings } from "editor/settings.js";
import { isTableOpen, toggleTable } from "editor/table.js";
import { button, element, notice, part } from "report/dom.js";
import { bind } from "report/keys.js";
import { listen } from "report/view.js";

const toolbar = element("div", { id: "toolbar" });

const undo = () => status.undo && change("undo");
const redo = () => status.redo && change("redo");

function save() {
  // What is still being typed is part of what the user means to save.
  if (isTyping()) document.activeElement?.dispatchEvent(new Event("change"));
  change("save", {}, (failure) => complain("Nothing was saved.", failure));
}

/** @param {(HTMLElement | false)[]} buttons */
const joined = (...buttons) => element("div", { className: "buttons" }, ...buttons.filter((each) => each !== false));

function showToolbar() {
  const { file } = status;
  const unsaved = status.unsaved || isTyping();
  const exporter = element("button", { id: "export" }, "Export");
  exporter.setAttribute("popovertarget", exportMenu.id);
  morph(toolbar, [
    joined(
      button("+ Add", openAdding, { id: "open-adding", title: "Add a directive (a)" }),
      Boolean(model.goals) && button("Run goals", runGoals, { id: "run-goals", disabled: isScheduling() }),
    ),
    joined(
      button("Table", toggleTable, {
        id: "open-table",
        title: "The table of directives (t)",
        ariaPressed: String(isTableOpen()),
      }),
      button("Plan", toggleSettings, {
        id: "open-settings",
        title: "Bounds and configuration (p)",
        ariaPressed: String(areSettingsOpen()),
      }),
    ),
    joined(
      button("Undo", undo, {
        id: "undo",
        disabled: !status.undo,
        title: `${status.undo ?? "Nothing to undo"} (Ctrl+Z)`,
      }),
      button("Redo", redo, {
        id: "redo",
        disabled: !status.redo,
        title: `${status.redo ?? "Nothing to redo"} (Ctrl+Shift+Z)`,
      }),
    ),
    joined(
      exporter,
      button("Revert", () => change("revert"), {
        id: "revert",
        disabled: !status.unsaved,
        title: "Go back to the saved plan. This can be undone.",
      }),
    ),
    button(unsaved ? "Save" : "Saved", save, {
      id: "save",
      className: "primary",
      disabled: !unsaved,
      title: `${file} (Ctrl+S)`,
    }),
  ]);
  const title = `${unsaved ? "• " : ""}${plan.name}`;
  if (document.title !== title) document.title = title;
}

/** @type {(lead: string, cause: string) => Node[]} */
const saying = (lead, cause) => [element("b", {}, lead), element("span", { className: "cause" }, cause)];

function showNotices() {
  const { file, conflicts, unreadable } = status;
  const keep = (/** @type {string} */ side) => () => change("resolve", { keep: side });
  const choice = () =>
    element(
      "div",
      { className: "actions" },
      button("Take the file's", keep("disk")),
      button("Keep mine", keep("mine")),
    );
  notice(
    "conflict",
    "warn",
    ...(conflicts.length > 0
      ? [...saying(`${file} has changed where you have edited.`, conflicts.join("; ")), choice()]
      : []),
  );
  const overwrite = element("div", { className: "actions" }, button("Keep mine", keep("mine")));
  notice(
    "unreadable",
    "warn",
    ...(unreadable ? [...saying(`${file} cannot be followed as it now stands.`, unreadable), overwrite] : []),
  );
  notice("recovered", "info", ...(status.notice ? [status.notice] : []));
  notice(
    "offline",
    "bad",
    ...(isOffline
      ? saying(
          "The mission's program has stopped.",
          "Your edits are kept. Run the edit command again to go on with them.",
        )
      : []),
  );
}

export function addToolbar() {
  part("status").after(toolbar, exportMenu);
  bind("Add a directive, at the cursor", { a: openAdding });
  bind("Show the table of directives, or the plan's settings", { t: toggleTable, p: toggleSettings });
  // Text that is still being typed has an undo of its own.
  const isSettled = (/** @type {HTMLInputElement} */ field) =>
    field.matches("select") || field.value === field.defaultValue;
  bind("Undo or redo", { "Ctrl+z": undo, "Ctrl+Shift+z": redo, "Ctrl+y": redo }, isSettled);
  bind("Save", { "Ctrl+s": save }, () => true);
  part("side").addEventListener("input", showToolbar);
  // The program keeps every other edit, but knows nothing yet of this one.
  addEventListener("beforeunload", (event) => isTyping() && event.preventDefault());
  listen(["plan"], showToolbar);
  listen(["plan"], showNotices);
}
