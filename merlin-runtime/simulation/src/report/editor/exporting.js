// Results and reports of the plan as it stands, as downloads.

import { failureOf, request } from "editor/server.js";
import { complain } from "editor/session.js";
import { button, element, notice } from "report/dom.js";

const FORMATS = {
  report: "Report",
  csv: "Results as CSV",
  parquet: "Results as Parquet",
  aerie: "Results for Aerie",
  plandev: "Plan and results for PlanDev",
  state: "Final state",
  plan: "Plan as JSON",
  "plan-csv": "Plan as CSV",
};

/** In milliseconds, how long a browser gets to take a download over. */
const HANDOVER = 60_000;

/** @param {string} format */
async function download(format) {
  exportMenu.hidePopover();
  notice("exporting", "info", "Preparing the download…");
  try {
    const { result, attachments } = await request("export", { format });
    attachments.forEach((bytes, index) => {
      const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
      element("a", { href, download: result.files[index] }).click();
      setTimeout(() => URL.revokeObjectURL(href), HANDOVER);
    });
  } catch (error) {
    complain("Nothing was exported.", failureOf(error));
  } finally {
    notice("exporting", "info");
  }
}

export const exportMenu = element(
  "div",
  { id: "exports", popover: "auto" },
  ...Object.entries(FORMATS).map(([format, label]) => button(label, () => download(format))),
);
