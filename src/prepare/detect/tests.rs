//! The detectors, on small tables.
