// Puts the page together, and gives it a run to show.

import { addAddress } from "report/address.js";
import { addControls } from "report/controls.js";
import { adopt, run } from "report/data.js";
import { between } from "report/format.js";
import { addGoals } from "report/goals.js";
import { addKeys } from "report/keys.js";
import { addLayout } from "report/layout.js";
import { addNavigation, findSelection, nameSelection } from "report/navigation.js";
import { addPointer } from "report/pointer.js";
import { addRuler } from "report/ruler.js";
import { addRules } from "report/rules.js";
import { addSearch } from "report/search.js";
import { addSelection } from "report/selection.js";
import { readSpans } from "report/spans.js";
import { addSummary } from "report/summary.js";
import { show, update, view, whole } from "report/view.js";
import { readRules } from "report/violations.js";

/** @import { Run } from "report/data.js" */

/** @param {Run} next */
function read(next) {
  adopt(next);
  readSpans();
  readRules();
}

/** @param {Run} first */
export function openPage(first) {
  read(first);
  view.to = whole();
  addSummary();
  addRuler();
  addSearch();
  addLayout();
  addRules();
  addGoals();
  addSelection();
  addNavigation();
  addPointer();
  addKeys();
  addControls();
  update("run");
  addAddress();
}

/**
 * Shows another run, with the same dates in view and the same things selected.
 * @param {Run} next
 */
export function present(next) {
  const [selection, shift, length] = [nameSelection(), between(next.origin, run.origin), whole()];
  const showsAll = view.to - view.from >= length;
  read(next);
  Object.assign(view, findSelection(selection), { found: null });
  if (shift !== 0 || whole() !== length) {
    Object.assign(view, { placed: null, cursor: null });
    if (showsAll) show(0, whole());
    else show(view.from + shift, view.to + shift);
  }
  update("run");
}
