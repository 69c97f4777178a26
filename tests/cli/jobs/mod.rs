//! One module for each command that works on data.

mod clean;
mod expectations;
mod experiment;
mod init;
mod learn;
mod mutate;
mod pollute;
mod profile;
mod scenario_tests;
mod score;
mod search;
mod suggest;
