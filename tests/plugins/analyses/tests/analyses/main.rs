//! Runs the real executable with the checking plugin. Both must be built, as `tests/run` sees to.

mod aliasing;
mod generated;
mod interface;
mod known;
mod random;
mod support;
mod trips;
