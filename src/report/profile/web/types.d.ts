// The data that `mod.rs`, `history.rs` and `series.rs` write.

export interface Board {
  version: string;
  stage: "saved" | "live" | "ended";
  /** Absent in a file. */
  revision?: string;
  zone: string;
  key: { columns: string[]; isGuessed: boolean };
  /** Null until the first rows have come. */
  profile: Profile | null;
  history: History;
  checks: Checks;
}

export type Dimension = "completeness" | "accuracy" | "consistency" | "timeliness" | "uniqueness" | "orderliness";
export type Measure = Dimension | "volume" | "gaps";
export type Cell = number | string | boolean | null;
export type Values = (number | null)[];

export interface Profile {
  inputs: string[];
  moreInputs: number;
  rows: number;
  badRows: number;
  broken: { place: string; cause: string }[];
  columns: Column[];
  moreColumns: number;
  quality: Record<Dimension, number | null> | null;
}

export interface Column {
  name: string;
  type: "int" | "float" | "bool" | "text" | "time";
  count: number;
  nulls: number;
  invalid: number;
  distinct: number;
  min: Cell;
  max: Cell;
  mean: Cell;
  std: Cell;
  quantiles: Record<string, Cell> | null;
  top: { value: Cell; count: number }[];
}

export interface History {
  windows: number;
  axis: "time" | "row";
  /** In seconds, for windows of time. */
  slide: number | null;
  all: Series;
  keys: Series[];
  hasMoreKeys: boolean;
  /** For the first columns, at a coarser grain. */
  trends: Trend[];
}

/** Where a window begins: on the zone's clock, and in the input. */
type Place = [start: number | null, row: number | null];

/** Of one key, or of all together. Neighbouring windows are merged into points. */
export interface Series {
  label?: string;
  /** How many windows of one pass over time a point spans. */
  width: number;
  points: [...Place, windows: number][];
  /** The volume of windows in which the input begins or ends. */
  cutShort: Values;
  measures: Record<Measure, Track>;
}

export interface Track {
  overall: number | null;
  latest: number | null;
  mean: Values;
  /** Null for a point without a flaw. */
  worst: (Worst | null)[];
}

/** The cause is a column or a rule. */
export type Worst = [value: number, ...Place, key?: string | null, cause?: string, otherCauses?: number];

/** A series along the axis. */
export interface Layout {
  axis: History["axis"];
  places: number[];
  step: number;
  whole: [number, number];
  key: string | undefined;
}

export interface Trend {
  mean: Values;
  completeness: Values;
  accuracy: Values;
}

export type Items = [column: string, value: Cell][];
export type Sides = [given: Items, implied: Items];

export interface Tested {
  checks: number;
  violations: number;
}

export interface Checks {
  rules: ({ rule: string } & Tested)[];
  violated: ({ sides: Sides } & Tested)[];
  mined: { sides: Sides; support: number; confidence: number }[];
  moreMined: number;
}
