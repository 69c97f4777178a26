// The data that `mod.rs` and `history.rs` write.

export interface Board {
  version: string;
  stage: "saved" | "live" | "ended";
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
  /** Neighbouring windows are merged into points. */
  points: { windows: number; row: number | null; start: string | null }[];
  all: Measures;
  keys: { label: string; measures: Measures }[];
  hasMoreKeys: boolean;
  /** For the first columns, at a coarser grain. */
  trends: Trend[];
}

export type Measures = Record<Measure, Track>;

export interface Track {
  overall: number | null;
  latest: number | null;
  mean: Values;
  /** Empty while each point is one window. */
  worst: Values;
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
