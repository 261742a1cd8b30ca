//! Checks the algebra from outside: against z3, and against a separate emulator.

mod identities;
mod lanes;
mod meanings;
mod z3;
