//! `--family`, where a file test does not reach: generated layouts, threads, and what the host must supply.

mod contention;
mod emulation;
mod files;
mod halves;
mod layouts;
mod support;
