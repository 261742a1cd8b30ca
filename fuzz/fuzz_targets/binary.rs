//! Any bytes are read or refused as a container, a code object, its metadata and its line table.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gcnpeep::fuzzing::read_binary(bytes));
