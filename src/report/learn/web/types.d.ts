/** A value is null where there were no cases. */
export interface Row {
  label: string;
  real: number | null;
  generated: number | null;
}

export interface Figure {
  title: string;
  unit: "share" | "number" | "seconds";
  rows: Row[];
}

export interface Rule {
  name: string;
  /** Names are in backticks, here and in the overview and the notes. */
  evidence: string;
  /** The first is the share that is hit, and its first row is of all cells. */
  figures: Figure[];
}

export interface Learned {
  version: string;
  overview: string;
  seeds: number;
  rules: Rule[];
  notes: string[];
  moreNotes: number;
  listing: [classes: string, text: string][];
}
