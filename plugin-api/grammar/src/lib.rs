//! SPIR-V opcodes, enumerants and operand layouts.
