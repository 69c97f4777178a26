// The data that `mod.rs` and `params.rs` write.

import type { Report } from "../../run/web/types";

/** It has either a report or a fault. */
export interface Run {
  revision: string;
  report?: Report;
  fault?: string;
  warnings?: string[];
  /** Absent or null while the scenario's params are not known. */
  controls?: Controls | null;
}

/** The values that hold unless the page sends others. */
export interface Controls {
  seed: string;
  params: { name: string; type: string; value: string }[];
}
