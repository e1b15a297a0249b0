//! The spvforge driver.

mod boundary;
