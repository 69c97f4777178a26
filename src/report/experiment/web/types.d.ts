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
  mae: Curve;
  rmse: Curve;
}

export interface Detector {
  name: string;
  preparations: string[];
  precision: Curve;
  recall: Curve;
  f1: Curve;
  /** AUC-ROC, AUC-PR, VUS-ROC and VUS-PR. */
  areas: [Curve, Curve, Curve, Curve];
}

export interface Repair {
  name: string;
  /** The error in all numbers, as a share of that of no action. */
  left: Curve;
  mae: Curve;
  rmse: Curve;
  unmended: Curve;
  harmed: Curve;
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
  isForecast: boolean;
  warnings: string[];
  /** The clean data, no action, the preparations and the naive guess; none without a task. */
  candidates: Candidate[];
  detectors: Detector[];
  /** No action and the preparations; none with a task. */
  repairs: Repair[];
}

export interface Findings {
  version: string;
  scenario: { name: string; listing: [classes: string, text: string][] };
  inputs: string[];
  set: string[];
  warnings: string[];
  experiments: Experiment[];
}
