//! The C tables.
