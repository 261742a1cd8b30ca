//! Any code object is patched or refused, and no function is unproved. It runs LLVM, so it is slow.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gcnpeep::fuzzing::patch_object(bytes, "llvm-objdump-22".as_ref(), "llvm-mc-22".as_ref());
});
