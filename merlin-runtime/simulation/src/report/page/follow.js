// Keeps up with `simulate --watch`, through the script that `report/beacon.rs` writes beside the page.

import { writeAddress } from "report/address.js";
import { element, notice } from "report/dom.js";

/** @typedef {{ edition: number, busy: boolean, problem: string | null, beat: number }} Beacon */

/** In milliseconds: how often to look, how long a run may take unremarked, and how long a silence means the end. */
const [POLL, PATIENCE, SILENCE] = [300, 1000, 7000];

/**
 * A page that was opened from disk may not fetch a file, but it may run one.
 * @returns {Promise<Beacon | null>}
 */
function readBeacon() {
  return new Promise((resolve) => {
    const script = element("script", { src: `${location.pathname.replace(/^.*\//, "./")}.watch.js?${Date.now()}` });
    const heard = (/** @type {Event} */ event) => resolve(/** @type {CustomEvent} */ (event).detail);
    addEventListener("beacon", heard);
    script.onload = script.onerror = () => {
      removeEventListener("beacon", heard);
      script.remove();
      resolve(null);
    };
    document.head.append(script);
  });
}

/** @param {number} edition */
export async function followFile(edition) {
  let [beat, heardAt, idleAt, shown] = [0, Date.now(), Date.now(), ""];
  /** @type {(lead: string, detail?: string | null) => void} */
  const say = (lead, detail) => {
    if (shown === (shown = lead + detail)) return;
    notice("stale", "warn", ...(lead ? [element("b", {}, lead)] : []), ...(detail ? [element("pre", {}, detail)] : []));
  };
  for (let misses = 0; ;) {
    const beacon = await readBeacon();
    // The tab notes what it has reloaded for, in case the file does not hold that edition.
    if (beacon && beacon.edition > Math.max(edition, history.state?.awaited ?? 0)) {
      history.replaceState({ ...history.state, awaited: beacon.edition }, "");
      writeAddress();
      return location.reload();
    }
    misses = beacon ? 0 : misses + 1;
    if (beacon && beacon.beat !== beat) [beat, heardAt] = [beacon.beat, Date.now()];
    if (!beacon?.busy) idleAt = Date.now();
    const hasEnded = misses > 2 || Date.now() - heardAt > SILENCE;
    if (hasEnded) say("This page may be stale: its plan is no longer watched.");
    else if (beacon?.problem) say("This page is stale: the plan as last saved was refused.", beacon.problem);
    else say(Date.now() - idleAt > PATIENCE ? "This page is stale: the plan is being simulated again." : "");
    await new Promise((resolve) => setTimeout(resolve, hasEnded ? 5 * POLL : POLL));
  }
}
