// The dialog that exports what is shown.

import { byId, make, write } from "./dom.js";

/** @import { Store } from "./store.js" */
/** @import { Export, Product } from "./types.js" */

/** @param {number} bytes */
const inUnits = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

export class Exporter {
  #store;
  #dialog = byId("exporter", HTMLDialogElement);
  /** Whether this page has asked for an export that it has yet to download. */
  #isAwaited = false;
  #listed = 0;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    byId("export").onclick = () => this.#dialog.showModal();
    byId("export-close").onclick = () => this.#dialog.close();
    byId("products").onchange = () => this.show();
    byId("export-cancel").onclick = () => store.export(null);
    byId("copy").onclick = () => {
      getSelection()?.selectAllChildren(byId("command"));
      navigator.clipboard.writeText(byId("command").textContent ?? "");
    };
    byId("export-start").onclick = () => {
      this.#isAwaited = true;
      // A command needs the recording as a file.
      store.saveTake();
      store.export(this.#product);
    };
  }

  get #product() {
    return /** @type {Product} */ (byId("products").querySelector("input:checked")?.getAttribute("value"));
  }

  show() {
    const { state, refusal, hasUnsavedTake } = this.#store;
    const [job, progress] = [state.export, byId("progress", HTMLProgressElement)];
    const isRunning = job?.finished === false;
    const reason = hasUnsavedTake
      ? "Export saves the recording first, since a command needs its file."
      : state.no_command;
    write(byId("command"), state.commands?.[this.#product] ?? reason ?? "");
    write(
      byId("export"),
      isRunning && job.total ? `Export ${Math.floor((100 * job.done) / job.total)}%` : "Export",
    );
    write(byId("export-error"), refusal || job?.error || "");
    write(byId("export-notes"), job?.notes.join("\n") ?? "");
    write(byId("export-count"), isRunning && job.total ? `${job.done} of ${job.total} frames` : "");
    byId("copy").hidden = !state.commands;
    byId("export-start").hidden = isRunning;
    byId("export-cancel").hidden = progress.hidden = !isRunning;
    if (job?.total) Object.assign(progress, { max: job.total, value: job.done });
    else progress.removeAttribute("value");
    if (this.#listed !== (job?.finished ? job.id : 0)) this.#list(job?.finished ? job : null);
  }

  /** @param {Export | null} job */
  #list(job) {
    const links = (job?.files ?? []).map(({ name, bytes }, index) =>
      make("a", { href: `exported?index=${index}`, download: name }, `${name} (${inUnits(bytes)})`),
    );
    this.#listed = job?.id ?? 0;
    byId("exported").replaceChildren(...links);
    if (!job || !this.#isAwaited) return;
    this.#isAwaited = false;
    if (job.error && !this.#dialog.open) this.#dialog.showModal();
    for (const link of links) link.click();
  }
}
