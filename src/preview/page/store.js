// The server's state, the changes that are on their way to it, and their history.
//
// Changes go one at a time and in order. While the server is away they wait, and a server that has
// started again is given what the last one had not saved.

import { get, messageOf, post, Refusal } from "./api.js";
import { sleep } from "./dom.js";
import { edited, isSame } from "./tree.js";

/** @import { Edit, Gallery, State, Table, Take, View } from "./types.js" */
/** @typedef {{ path: string, body?: unknown }} Request */
/** @typedef {{ undo: Request, redo: Request, gesture?: string }} Step */
/**
 * @typedef {object} Task
 * @property {() => Request | undefined} request Made when its turn comes.
 * @property {(before: State, after: State) => void} [then]
 * @property {string} [gesture] A later task of the same gesture takes its place.
 * @property {Edit} [edit]
 */

export const NO_TAKE = { pointer: [], keys: [], live: false };

/** @param {Take} take */
const isEmpty = (take) => take.pointer.length + take.keys.length === 0;

/** @type {(base: string, text: string) => Request} */
const merge = (base, text) => ({ path: "merge", body: { base, text } });

export class Store extends EventTarget {
  isConnected = true;
  /** Why the last request was refused, and what the last one did. */
  refusal = "";
  message = "";
  /** What was unsaved when the server went on to another scene. */
  left = "";
  /** Rises when all that is typed and not taken should go. */
  resets = 0;
  /** Resolves when the picture has caught up, so that a drag stays live. */
  settle = async () => {};

  /** @type {Task[]} */ #queue = [];
  /** @type {Task | undefined} */ #sending;
  /** @type {Step[]} */ #past = [];
  /** @type {Step[]} */ #future = [];
  #gestures = 0;
  #isWorking = false;

  /** @param {State} state */
  constructor(state) {
    super();
    this.state = state;
    this.view = state.view;
    this.#listen();
  }

  /** The scene's values, with the edits that the server has yet to take. */
  get tree() {
    const edits = this.#queue.flatMap((task) => task.edit ?? []);
    return /** @type {Table} */ (edits.reduce(edited, this.state.draft.tree ?? {}));
  }

  get isBusy() {
    return this.#queue.length > 0;
  }

  get hasEdits() {
    return this.state.draft.text !== this.state.file.text || this.#queue.some((task) => task.edit);
  }

  get hasTake() {
    return !isEmpty(this.state.performance);
  }

  get hasUnsavedTake() {
    return this.hasTake && this.state.recordings.length === 0;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Edits of one place are a single step of the history, until this is called. */
  endGesture() {
    this.#gestures++;
  }

  /** @param {Edit} edit */
  edit(edit) {
    if (edit.value === undefined) this.endGesture();
    const gesture = `${this.#gestures} ${JSON.stringify(edit.path)}`;
    this.#revise({ request: () => ({ path: "edit", body: [edit] }), edit, gesture });
  }

  revert() {
    this.resets++;
    this.#revise({ request: () => merge(this.state.draft.text, this.state.file.text) });
  }

  dismiss() {
    this.left = "";
    this.#add({ request: () => ({ path: "dismiss" }) });
  }

  undo() {
    this.#travel(this.#past, this.#future, "undo");
  }

  redo() {
    this.#travel(this.#future, this.#past, "redo");
  }

  /**
   * `replaces` is the take that this one puts an end to, once it is finished.
   * @type {(take: Take, replaces?: Take) => void}
   */
  perform(take, replaces) {
    const request = { path: "perform", body: take };
    const then = () => {
      if (!replaces) return;
      this.#remember({ undo: { path: "perform", body: replaces }, redo: request });
      if (!isEmpty(replaces)) this.message = "Undo brings the earlier recording back.";
    };
    this.#add({ request: () => request, gesture: take.live ? "take" : undefined, then });
  }

  /** @param {Partial<View>} change */
  look(change) {
    this.view = { ...this.view, ...change };
    this.#add({ request: () => ({ path: "view", body: this.view }), gesture: "view" });
  }

  /** Saves the scene and the recording, whichever has changed. */
  save() {
    this.endGesture();
    this.saveTake();
    this.#add({
      request: () => (this.state.draft.text === this.state.file.text ? undefined : { path: "save" }),
      then: (_, { scene }) => (this.message = `Saved ${scene}. ${this.message}`.trim()),
    });
  }

  saveTake() {
    this.#add({
      request: () => (this.hasUnsavedTake ? { path: "save-recording" } : undefined),
      then: (_, { recordings, commands }) => {
        this.message = `Saved ${recordings.join(" and ")}.${commands ? ` To render it: ${commands.gif}` : ""}`;
      },
    });
  }

  /** @param {import("./types.js").Product | null} product */
  export(product) {
    this.#add({ request: () => ({ path: "export", body: product }) });
  }

  /** @param {string} message */
  tell(message) {
    this.message = message;
    this.#changed();
  }

  /** @param {Task} task */
  #revise(task) {
    const then = /** @type {(before: State, after: State) => void} */ (
      { draft: before },
      { draft: after },
    ) => {
      if (before.text === after.text) return;
      const isSameGesture = task.gesture && this.#past.at(-1)?.gesture === task.gesture;
      const first = /** @type {{ text: string } | undefined} */ (
        isSameGesture ? this.#past.pop()?.undo.body : undefined
      );
      const start = first?.text ?? before.text;
      this.#remember({
        undo: merge(after.text, start),
        redo: merge(start, after.text),
        gesture: task.gesture,
      });
    };
    this.#add({ ...task, then });
  }

  /** @param {Step} step */
  #remember(step) {
    this.#past.push(step);
    this.#future.length = 0;
  }

  /** @type {(from: Step[], to: Step[], way: "undo" | "redo") => void} */
  #travel(from, to, way) {
    this.endGesture();
    this.resets++;
    this.#add({ request: () => from.at(-1)?.[way], then: () => to.push(...from.splice(-1)) });
  }

  /** @param {Task} task */
  #add(task) {
    const last = this.#queue.at(-1);
    if (task.gesture && last?.gesture === task.gesture && last !== this.#sending) this.#queue.pop();
    this.#queue.push(task);
    this.refusal = "";
    if (task.edit || task.gesture) this.message = "";
    this.#changed();
    this.#work();
  }

  async #work() {
    if (this.#isWorking) return;
    this.#isWorking = true;
    while (this.#queue.length) {
      const task = this.#queue[0];
      await (this.isConnected ? this.#send(task) : sleep(100));
      this.#changed();
      if (task.gesture) await this.settle();
    }
    this.#isWorking = false;
  }

  /** @param {Task} task */
  async #send(task) {
    const [request, before] = [task.request(), this.state];
    this.#sending = task;
    try {
      if (request) {
        const after = await post(request.path, request.body);
        this.#receive(after);
        task.then?.(before, after);
      }
    } catch (error) {
      // A task that did not arrive stays in the queue.
      if (!(error instanceof Refusal)) return void (await sleep(200));
      this.refusal = messageOf(error);
      this.resets++;
    } finally {
      this.#sending = undefined;
    }
    this.#queue = this.#queue.filter((other) => other !== task);
  }

  /** @param {State} next */
  #receive(next) {
    const last = this.state;
    if (next.run === last.run && next.version <= last.version) return;
    const hadUnsavedTake = this.hasUnsavedTake;
    this.state = next;
    // A refusal is about the files as they then were.
    if (next.error !== last.error || next.file.text !== last.file.text) this.refusal = "";
    if (next.run !== last.run) this.#restore(last, hadUnsavedTake);
    else if (!this.#queue.length) this.view = next.view;
  }

  /** @type {(last: State, hadUnsavedTake: boolean) => void} */
  #restore(last, hadUnsavedTake) {
    const hadEdits = last.draft.text !== last.file.text;
    if (last.scene !== this.state.scene) {
      const lost = [
        hadEdits && (last.unsaved_flags ?? last.draft.text),
        hadUnsavedTake && "a recording",
      ].filter(Boolean);
      if (lost.length) this.left = `Not saved in ${last.scene}: ${lost.join(", and ")}`;
      [this.#queue, this.#past, this.#future, this.view] = [[], [], [], this.state.view];
      return;
    }
    const requests = [
      hadEdits && merge(last.file.text, last.draft.text),
      hadUnsavedTake && { path: "perform", body: last.performance },
      !isSame(this.view, this.state.view) && { path: "view", body: this.view },
    ];
    this.#queue.unshift(...requests.flatMap((request) => (request ? [{ request: () => request }] : [])));
    if (hadEdits || hadUnsavedTake)
      this.message = "The preview has started again, with your unsaved changes.";
    this.#work();
  }

  async #listen() {
    for (;;) {
      /** @type {State | Gallery | null} */
      const next = await get(this.isConnected ? `state?after=${this.state.version}` : "state").catch(
        () => null,
      );
      this.isConnected = next !== null && !("gallery" in next);
      if (next && !("gallery" in next)) this.#receive(next);
      // The answer to an edit brings the same news, and takes the edit from the queue.
      if (!this.#sending?.edit || !this.isConnected) this.#changed();
      if (!this.isConnected) await sleep(500);
    }
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
