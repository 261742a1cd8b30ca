//! Patching gains as much as optimizing the listing does.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::*;

/// `GCNPEEP_PATCH_EVERY=1` takes the whole corpus.
const USUAL_STRIDE: usize = 12;

fn listings() -> Vec<PathBuf> {
    let default = || std::env::home_dir().unwrap().join(".cache/corpus");
    let folder = std::env::var_os("GCNPEEP_CORPUS").map_or_else(default, PathBuf::from);
    let stride =
        std::env::var("GCNPEEP_PATCH_EVERY").map_or(USUAL_STRIDE, |it| it.parse().unwrap());
    let all = glob::glob(folder.join("*/*.s").to_str().unwrap()).unwrap().map(Result::unwrap);
    // LLVM cannot disassemble these.
    let is_too_old =
        |path: &Path| ["gfx60", "gfx70"].iter().any(|it| path.to_str().unwrap().contains(it));
    let mut listings: Vec<_> = all.filter(|path| !is_too_old(path)).step_by(stride).collect();
    // So many of its branches go that its labels cannot be guessed.
    listings.push(folder.join("rocprim/primitives.gfx942.s"));
    listings
}

/// Links a listing to `k.co`, with a word of data for each symbol that it leaves undefined.
fn link_listing(desk: &Desk, path: &Path) {
    let text = std::fs::read_to_string(path).unwrap();
    let id = text.split('"').find(|it| it.starts_with("amdgcn-") && it.contains("gfx")).unwrap();
    let (triple, processor) = id.split_at(id.find("gfx").unwrap());
    let triple = triple.trim_end_matches('-');
    let version = if path.to_str().unwrap().contains("gisel14") { 14 } else { 22 };
    let assemble = format!("llvm-mc-{version} -triple={triple} -mcpu={processor} -filetype=obj");
    let abi = text.lines().find(|line| line.contains(".amdhsa_code_object_version")).unwrap_or("");
    desk.ok(&format!(
        "{assemble} '{}' -o k.o &&
        (echo '{abi}'; llvm-nm-22 -uj k.o | sed 's/.*/.rodata\\n.globl &\\n&: .long 0/') |
        {assemble} -o data.o &&
        ld.lld-22 -shared k.o data.o -o k.co",
        path.display()
    ));
}

#[test]
#[ignore = "needs the corpus, and LLVM 14 and 22"]
fn each_code_object_gains_nine_tenths_of_what_its_listing_does() {
    let gains = |path: &PathBuf| {
        let desk = Desk::new();
        link_listing(&desk, path);
        desk.ok(&format!("gcnpeep opt '{}' -o out.s --report listing.json", path.display()));
        let of_listing = removed(desk.json("listing.json")["functions"].as_array().unwrap());
        (of_listing, removed(&patch_alone(&desk, "k.co")))
    };
    let listings = listings();
    let gains: Vec<_> = listings.par_iter().map(gains).collect();
    let (of_listings, of_objects): (Vec<u64>, Vec<u64>) = gains.iter().copied().unzip();
    let [of_listings, of_objects] = [of_listings, of_objects].map(|it| it.iter().sum::<u64>());
    println!("{} listings lose {of_listings}, their code objects {of_objects}", listings.len());
    assert!(of_listings > 0);
    let falls_short = |(_, (listing, object)): &(_, (u64, u64))| 10 * object < 9 * listing;
    let short: Vec<_> = listings.iter().zip(gains).filter(falls_short).collect();
    assert!(short.is_empty(), "{short:#?}");
}
