//! What the fuzz targets need of binaries, which the library does not otherwise offer.

use std::path::Path;

use super::elf::CodeObject;
use super::objdump::Disassembly;
use super::patch::{self, Llvm};
use super::{debug, members, put_back, visit};
use crate::{Options, Status};

/// Finds and reads each code object in a file, and packs it again. It runs no program.
pub fn read_binary(file: &[u8]) {
    let places = members(file).into_iter().filter_map(|member| Some(((), member.place.ok()?)));
    let places: Vec<_> = places.collect();
    let images = visit(file, &places, |(), image| {
        let _ = patch::read_without_llvm(image);
        if let Ok(object) = CodeObject::parse(image) {
            debug::line_table(&object, &Disassembly::of_text(&object, String::new(), None));
        }
        image.to_vec()
    });
    if let Some((((), place), image)) = places.iter().zip(&images).next_back() {
        let mut copy = file.to_vec();
        if put_back(&mut copy, &[(place, image)]).is_ok() {
            assert_eq!(visit(&copy, &places, |(), image| image.to_vec()), images);
        }
    }
}

/// Patches a code object with these tools. No function may be unproved.
pub fn patch_object(image: &[u8], objdump: &Path, assembler: &Path) {
    let Ok(patched) = patch::patch(image, &Options::default(), Llvm { objdump, assembler }) else {
        return;
    };
    for function in &patched.functions {
        assert_ne!(function.status, Status::Unproved, "{:?}", function.reason);
    }
}
