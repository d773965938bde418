// Puts the page together, from top to bottom.

import { addControls } from "report/controls.js";
import { addOverlay } from "report/overlay.js";
import { addPlots } from "report/plots.js";
import { addPointer } from "report/pointer.js";
import { addRuler } from "report/ruler.js";
import { addRules } from "report/rules.js";
import { addSearch } from "report/search.js";
import { addSelection } from "report/selection.js";
import { addSummary } from "report/summary.js";
import { addTimeline } from "report/timeline.js";

addSummary();
addRuler();
addOverlay();
addRules();
addTimeline();
addPlots();
addSelection();
addSearch();
addPointer();
addControls();
