//! Any text is read or refused, and whatever `optimize` writes is proved.
#![no_main]

use gcnpeep::{Options, Status, optimize, pressure, verify};

const PROCESSORS: [&str; 7] =
    ["gfx700", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200", "gfx1250"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let mut options = Options::default();
    options.preview = true;
    if !text.contains("-gfx") {
        options.mcpu = Some(PROCESSORS[bytes.len() % PROCESSORS.len()].to_owned());
    }
    let Ok(optimized) = optimize(&text, &options) else { return };
    pressure(&text, &options).expect("what can be optimized can be measured");
    let unproved = optimized.functions.iter().find(|it| it.status == Status::Unproved);
    assert!(unproved.is_none(), "{unproved:?}");
    assert_eq!(verify(&text, &optimized.text, &options), Ok(vec![]));
});
