// What the server sends, and what the inspector's modules hand to each other.

/** A seed has more digits than a number. */
export type Value = null | boolean | number | bigint | string | Value[] | Table;
export type Table = { [key: string]: Value };
export type Path = (string | number)[];
/** With no value, what is at the path is taken away. */
export type Edit = { path: Path; value?: Value };
export type Product = "gif" | "sheet" | "webp";

export interface State {
  run: number;
  version: number;
  scene: string;
  arguments: string;
  has_file: boolean;
  file: { text: string; tree: Table | null };
  draft: { text: string; tree: Table | null };
  unsaved_flags: string | null;
  overruled: { edit: Edit; text: string }[];
  overridden: string[];
  error: string | null;
  mistake: { path: Path; message: string } | null;
  clip: Clip | null;
  controls: { pointer: boolean; keys: string[] };
  performance: Take;
  recordings: string[];
  view: View;
  passes: string[];
  commands: Record<Product, string> | null;
  no_command: string | null;
  export: Export | null;
}

export interface Gallery {
  version: 0;
  gallery: { name: string; kind: string; description: string }[];
}

export interface Clip {
  id: number;
  first: number;
  end: number;
  simulated: number;
  fps: number;
  canvas: [number, number];
  prewarm: number;
  has_camera: boolean;
  notes: string[];
}

export interface Take {
  pointer: { time: number; x: number; y: number }[];
  keys: { time: number; key: string; down: boolean }[];
  live: boolean;
}

export interface View {
  visible: Record<string, boolean>;
  pass: string | null;
  full_color: boolean;
}

export interface Export {
  id: number;
  command: string;
  done: number;
  total: number;
  finished: boolean;
  files: { name: string; bytes: number }[];
  notes: string[];
  error: string | null;
}

export type Bounds = { least: number; most: number; whole: boolean };
export type Words = [word: string, help: string][];

export type Kind =
  | ({ is: "number" } & Bounds)
  | { is: "switch" }
  | { is: "text" }
  | { is: "word"; words: Words }
  | { is: "list"; item: Kind; least: number; most: number | null }
  | { is: "map"; item: Kind }
  | { is: "table"; keys: Key[] }
  | { is: "either"; kinds: Kind[] }
  | { is: "called"; name: string; item: Kind };

export interface Key {
  name: string;
  help: string;
  kind: Kind;
  default: Value;
  required: boolean;
  only: { tag: string; words: string[] } | null;
}

/** One way to write a key's value, which has a control of its own. */
export type Form = { label: string } & (
  | { is: "number" | "range"; bounds: Bounds }
  | { is: "vector"; bounds: Bounds; least: number; most: number }
  | { is: "switch" | "text" | "formula" | "color" | "raw" }
  | { is: "word"; words: Words }
  | { is: "name"; of: string }
  | { is: "curve" | "gradient"; bounds: Bounds; eases: Words; isOverLife: boolean }
  | { is: "list"; item: Kind }
  | { is: "map"; item: Kind }
  | { is: "table"; keys: Key[] }
);
export type FormOf<Is> = Form & { is: Is };

/** A value's place in the scene. */
export interface Place {
  /** With indices for items. */
  path: Path;
  /** With names for the items that have them. */
  named: Path;
  label: string;
  help: string;
  kind: Kind | null;
  definition?: Key;
  set(value: Value | undefined): void;
}

/** What a control has of its row. */
export interface Field extends Place {
  inspector: import("./inspector.js").Inspector;
  /** Shows what is wrong with something typed, or with "" that nothing is. */
  complain(message: string): void;
}

export interface Control<T = Value> {
  element: HTMLElement;
  update(value: T): void;
}

export interface Stop {
  time: number;
  value: Value;
  ease?: string;
}
