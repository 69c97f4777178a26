/** A figure at each level, over the seeds. It is null where it is not defined. */
export interface Curve {
  means: (number | null)[];
  stds: (number | null)[];
}

export interface Candidate {
  name: string;
  score: Curve;
  full: Curve;
  predicted: Curve;
}

export interface Detector {
  name: string;
  preparations: string[];
  precision: Curve;
  recall: Curve;
  f1: Curve;
}

export interface Experiment {
  name: string;
  /** Names are in backticks. */
  aim: string;
  features: string[];
  param: string | null;
  levels: string[];
  seeds: number;
  firstSeed: string;
  rows: number;
  window: { size: number; slide: number } | null;
  windows: number;
  windowsUsed: number;
  /** Against a lower score on clean data, no change is given in percent. */
  leastBase: number;
  warnings: string[];
  /** The clean data, no action, the preparations and the naive guess; none without a task. */
  candidates: Candidate[];
  detectors: Detector[];
}

export interface Findings {
  version: string;
  scenario: { name: string; listing: [classes: string, text: string][] };
  inputs: string[];
  set: string[];
  warnings: string[];
  experiments: Experiment[];
}
