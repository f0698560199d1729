// The sheet from which this browser's verdicts are downloaded.
import { scan } from "./data.js";
import { byId, fill, h } from "./dom.js";
import { command } from "./parts.js";
import { recall, remember } from "./storage.js";
import { count } from "./text.js";
import { draftCount, loadVerdicts, ownCount, verdictsCsv } from "./verdicts.js";

const FILE_NAME = `verdicts-${scan.id.slice(0, 8)}.csv`;

export function setUpDownload() {
  const reviewer = byId("reviewer");
  reviewer.value = recall("reviewer") ?? "";
  reviewer.oninput = () => remember("reviewer", reviewer.value);
  fill(byId("import-command"), command(`commit-miner verdict --import ${FILE_NAME}`));
  byId("open-verdicts").onclick = () => {
    loadVerdicts();
    fill(
      byId("verdicts-summary"),
      ownCount()
        ? `This browser holds ${count(ownCount(), "verdict")} that the scan lacked when it was ` +
            "exported. Download and import the file, and every later scan shows them."
        : "No new verdicts yet. Open a commit and confirm or reject it.",
      draftCount() > 0 &&
        ` The file leaves out ${count(draftCount(), "commit")} with a note or CWE but no verdict.`,
    );
    byId("download").disabled = !ownCount();
    byId("verdicts").showModal();
  };
  byId("download").onclick = () => {
    const file = new Blob([verdictsCsv(reviewer.value.trim())], { type: "text/csv" });
    h("a", { href: URL.createObjectURL(file), download: FILE_NAME }).click();
    onbeforeunload = null;
  };
}
