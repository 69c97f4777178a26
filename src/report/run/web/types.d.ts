// The data that `data.rs` writes.

export interface Report {
  version: string;
  scenario: { name: string; listing: [classes: string, text: string][] };
  inputs: Listed<string>;
  seed: string;
  params: Listed<{ name: string; value: string }>;
  only: string[] | null;
  warnings: Listed<string>;
  rowsIn: number;
  rowsOut: number;
  badRows: number;
  timelessRows: number;
  records: number;
  changedCells: number;
  axis: "time" | "row";
  keys: { columns: string[]; labels: string[]; hasMore: boolean };
  timeline: { width: number; starts: number[]; rows: Counts };
  rules: Listed<Rule>;
  columns: Column[];
  unchanged: string[];
  uncharted: Listed<{ name: string; changed: number }>;
}

export interface Listed<Item> {
  items: Item[];
  more: number;
}

export interface Counts {
  bars: number[];
  hours: number[];
}

export interface Rule {
  name: string;
  error: string;
  records: number;
  among: { count: number; noun: string };
  counts: Counts | null;
}

export interface Column {
  name: string;
  type: "int" | "float" | "bool" | "text" | "time";
  changed: number;
  all: Series;
  byKey: Series[];
  closeUps: { rule: string; key: number; series: Series }[];
  examples: { rule: string; id: string; before: string; after: string }[];
}

export interface Series {
  width: number;
  buckets: PackedBucket[];
}

export type Extent = [least: number | null, greatest: number | null];

type Quiet = [x: number, rows: number, ...Extent];
type Tallies = [changed: number, blanked: number, dropped: number, inEpisode: number];
export type PackedBucket = Quiet | [...Quiet, ...Extent, ...Extent, ...Tallies];

export interface Bucket {
  x: number;
  rows: number;
  clean: Extent;
  polluted: Extent;
  errors: Extent;
  changed: number;
  blanked: number;
  dropped: number;
  inEpisode: number;
}
