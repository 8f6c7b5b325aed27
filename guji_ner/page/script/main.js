// Starts the parts of the page. They hear of each change in this order.
import { startBookmark } from "./bookmark.js";
import { startCard } from "./card.js";
import { startChecking } from "./checking.js";
import { startConflicts } from "./conflicts.js";
import { startContents } from "./contents.js";
import { startCopying } from "./copying.js";
import { data } from "./data.js";
import { startEditor } from "./editor.js";
import { startEverywhere } from "./everywhere.js";
import { startFactEditor } from "./fact_editor.js";
import { startFilters } from "./filters.js";
import { startFrame } from "./frame.js";
import { startHistory } from "./history.js";
import { startIndex } from "./index_panel.js";
import { startKeyboard } from "./keyboard.js";
import { startPersonCard } from "./person_card.js";
import { startPointing } from "./pointing.js";
import { startReader } from "./reader.js";
import { startReport } from "./report.js";
import { startReview } from "./review.js";
import { startSaving } from "./saving.js";
import { refresh } from "./state.js";
import { startTheme } from "./theme.js";
import { startTrail } from "./trail.js";

startFrame();
startTheme();
startFilters();
startReader();
startContents();
startIndex();
startCard();
startPointing();
startCopying();
startKeyboard();
if (data.comparison) {
  startReport();
  startTrail();
  refresh();
} else {
  startEditor();
  startPersonCard();
  startFactEditor();
  startChecking();
  startEverywhere();
  startConflicts();
  startReview();
  startHistory();
  startTrail();
  startSaving(); // which shows the entities, with any corrections that the browser has kept
  startBookmark();
}
