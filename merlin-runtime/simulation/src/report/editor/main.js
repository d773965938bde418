// Opens the plan that the program is editing, and adds the editor's parts to the report's page.

import { addActions } from "editor/actions.js";
import { addAdding } from "editor/adding.js";
import { addChoice } from "editor/choice.js";
import { addDragging } from "editor/dragging.js";
import { addExplanation } from "editor/explanation.js";
import { addInspector } from "editor/inspector.js";
import { openPictures } from "editor/pictures.js";
import { addProposal } from "editor/proposal.js";
import { failureOf } from "editor/server.js";
import { followPlan, openSession } from "editor/session.js";
import { addSettings } from "editor/settings.js";
import { addTable } from "editor/table.js";
import { addToolbar } from "editor/toolbar.js";
import { element, notice, part } from "report/dom.js";
import { update } from "report/view.js";

function addEditor() {
  addChoice();
  addActions();
  addDragging();
  addInspector();
  addExplanation();
  addSettings();
  addAdding();
  addTable();
  addProposal();
  addToolbar();
  update("plan");
}

async function open() {
  try {
    await openSession();
    await openPictures();
  } catch (error) {
    // An edit from another tab cancels a picture.
    if (failureOf(error).kind === "canceled") return open();
    return notice("refusal", "bad", element("b", {}, "The plan could not be opened."), failureOf(error).message);
  }
  addEditor();
  followPlan();
}

part("window").textContent = "Simulating the plan…";
part("hints").textContent =
  "Drag a directive to move it, with Alt for no snapping · Ctrl-click or Ctrl-drag to select many · Click a plot to explain it · ? lists the keys";
open();
