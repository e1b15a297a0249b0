//! The driver's side of the plugin boundary, and its only `unsafe` code.
#![allow(unsafe_code)]

pub(crate) mod host;
