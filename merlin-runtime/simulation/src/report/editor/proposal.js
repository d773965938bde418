// Runs the goals, and shows what they propose until it is accepted or rejected.

import { fetchPicture, isProposing, showProposal } from "editor/pictures.js";
import { call, failureOf, idOf, newId } from "editor/server.js";
import { change, complain, status } from "editor/session.js";
import { button, element, notice } from "report/dom.js";
import { counted } from "report/format.js";
import { deselect, listen, update } from "report/view.js";

let isSearching = false;

export const isScheduling = () => isSearching || isProposing();

async function reject() {
  showProposal(null);
  deselect();
  update("plan");
  await change("reject");
}

/**
 * @param {unknown[]} added
 * @param {unknown[]} removed
 * @param {boolean} satisfied
 */
function offer(added, removed, satisfied) {
  const deeds = [
    added.length > 0 && `place ${counted(added.length, "directive")}`,
    removed.length > 0 && `remove ${removed.length.toLocaleString("en")}`,
  ].filter(Boolean);
  const lead = deeds.length > 0 ? `The goals propose to ${deeds.join(" and ")}.` : "The goals propose no change.";
  const remark = element(
    "span",
    { className: "cause" },
    satisfied ? "All are satisfied." : "The panel says what could not be met, and why.",
  );
  const buttons =
    deeds.length > 0
      ? [button("Reject", reject), button("Accept", () => change("accept"), { className: "primary" })]
      : [button("Close", reject)];
  notice("proposal", "info", element("b", {}, lead), remark, element("div", { className: "actions" }, ...buttons));
}

export async function runGoals() {
  const [id, { revision }] = [newId(), status];
  isSearching = true;
  update("plan");
  const stop = button("Stop", () => call("cancel", { id }).catch(failureOf));
  notice(
    "proposal",
    "info",
    element("b", { className: "cause" }, "Running the goals…"),
    element("div", { className: "actions" }, stop),
  );
  try {
    const { account, added, removed } = await call("schedule", {}, { id });
    const picture = await fetchPicture({ of: "proposal" });
    if (status.revision !== revision)
      return notice("proposal", "info", "The plan changed while the goals ran. Run them again.");
    deselect();
    showProposal({ ...picture, goals: account });
    update("selection", { chosen: new Set(added.map((/** @type {any} */ each) => idOf(each.id))) });
    offer(added, removed, account.satisfied);
  } catch (error) {
    notice("proposal", "info");
    if (failureOf(error).kind !== "canceled") complain("The goals could not be run.", failureOf(error));
  } finally {
    isSearching = false;
    update("plan");
  }
}

export function addProposal() {
  // Any edit ends a proposal.
  listen(["run"], () => isScheduling() || notice("proposal", "info"));
}
