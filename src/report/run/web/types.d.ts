// The data that `data.rs` and `charts.rs` write, and what the scripts make of it.

import type { Span, Zoom } from "../../web/zoom.js";

export interface Report {
  version: string;
  scenario: { name: string; listing: [classes: string, text: string][] };
  inputs: Listed<string>;
  seed: string;
  params: Listed<{ name: string; value: string }>;
  only: string[] | null;
  warnings: Listed<string>;
  badRows: number;
  axis: "time" | "row";
  zone: string;
  /** The first labels are those of `byKey`. */
  keys: { columns: string[]; labels: string[]; hit: KeyCount; spared: KeyCount };
  rules: Listed<{ name: string; error: string }>;
  tracks: Track[];
  all: View;
  byKey: View[];
}

export interface Listed<Item> {
  items: Item[];
  more: number;
}

export interface KeyCount {
  count: number;
  hasMore: boolean;
}

/** A column or, without a name and a type, the whole rows. Those come last. */
export interface Track {
  name: string | null;
  type: "int" | "float" | "bool" | "text" | "time" | null;
  /** Buckets and close-ups refer to these. */
  rules: string[];
  changes: { rule: string; effect: Effect; items: PackedChange[] }[];
}

export type Effect = "edit" | "drop" | "duplicate" | "delay" | "hold" | "cut";
type Heights = [clean: number | null, polluted: number | null];
type PackedChange = [x: number | null, key: number | null, id: string, before: string, after: string, ...Heights];

export interface Change {
  rule: string;
  effect: Effect;
  /** Infinite for a row without an event time. */
  x: number;
  key: number | null;
  id: string;
  before: string;
  after: string;
  clean: number | null;
  /** Or the count of copies, or the seconds of a delay. */
  polluted: number | null;
  size: number;
}

/** One key, or all together. */
export interface View {
  isLate: boolean;
  rowsIn: number;
  rowsOut: number;
  timelessRows: number;
  records: number;
  changedCells: number;
  timeline: Timeline;
  rules: { records: number; among: { count: number; noun: string }; counts: Counts | null }[];
  uncharted: Listed<{ name: string; changed: number }>;
  /** Null for one that nothing changed at any key. */
  tracks: (TrackView | null)[];
}

export interface Timeline {
  width: number;
  starts: number[];
  rows: Counts | null;
}

export interface Counts {
  bars: number[];
  hours: number[];
}

export interface TrackView {
  changes: number;
  cells: number;
  series: Series;
  closeUps: { rule: number; key: number | null; series: Series }[];
}

export interface Series {
  width: number;
  buckets: PackedBucket[];
}

export type Extent = [least: number | null, greatest: number | null];

/** Then the polluted values, the changed ones and the tallies of a `Bucket`, unless nothing happened. */
export type PackedBucket = [x: number, rows: number, ...Extent, ...(number | null)[]];

export interface Bucket {
  x: number;
  rows: number;
  clean: Extent;
  polluted: Extent;
  errors: Extent;
  changes: number;
  blanked: number;
  dropped: number;
  inEpisode: number;
  /** A bit for each of the track's. */
  rules: number;
  /** Those of its changes that the page has. */
  held: Change[];
}

/** What the reader has chosen to see. */
export interface Scene {
  report: Report;
  view: View;
  key: number | undefined;
  /** By track, at all keys. */
  changes: Change[][];
  drops: Change[];
  whole: Span;
  zoom: Zoom;
}
