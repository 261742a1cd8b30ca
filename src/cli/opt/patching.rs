//! `opt` on a binary: each code object in it is patched where it lies.

use std::path::Path;

use super::OptArgs;
use super::plan::{Destination, FileJob};
use super::summary::ListingRecord;
use crate::cli::binary::{Binary, about};
use crate::cli::load::Loaded;
use crate::cli::{Failure, output};
use crate::object::patch::{Llvm, Patched, patch};
use crate::object::{self, MemberPlace, ObjectFault};
use crate::{Optimized, Options, Status};

/// Writes nothing if any code object is damaged.
pub fn optimize_binary(
    binary: &Binary,
    job: &FileJob,
    path: &Path,
    options: &Options,
    args: &OptArgs,
) -> Result<Vec<ListingRecord>, Failure> {
    if args.emit_mcpu.is_some() {
        return Err(about(&binary.name, "--emit-mcpu takes a listing, and not a binary"));
    } else if matches!(job.destination, Destination::File(_)) && args.output.is_none() {
        let choices = "give -o FILE, --out-dir DIR or --in-place, or --diff to see the changes";
        return Err(about(&binary.name, format_args!("it is a binary: {choices}")));
    }
    let places = binary.places(options)?.whole()?;
    let llvm = args.llvm.tools_for(binary)?;

    let mut patcher = FilePatcher { file: binary.bytes().to_vec(), loaded: Loaded::default() };
    for group in places.chunk_by(|(_, one), (_, next)| one.is_packed_with(next)) {
        patcher.patch_group(group, options, llvm);
    }
    let FilePatcher { file, mut loaded } = patcher;
    if loaded.results.is_empty() {
        loaded.gaps.make_skips_fail();
    }
    let results = loaded.whole()?;

    if job.prepare(path, file != binary.bytes())? {
        output::write_like(path, &file, &job.source)?;
    }
    let record = |(name, patched): (String, Patched)| {
        let Patched { functions, warnings, .. } = patched;
        ListingRecord::new(
            name,
            Optimized { text: String::new(), functions, warnings },
            args.detail(),
        )
    };
    Ok(results.into_iter().map(record).collect())
}

struct FilePatcher {
    file: Vec<u8>,
    /// Each code object's name, and what was done to it.
    loaded: Loaded<(String, Patched)>,
}

impl FilePatcher {
    /// The places are all packed together.
    fn patch_group(&mut self, group: &[(String, MemberPlace)], options: &Options, llvm: Llvm) {
        let mut results = object::visit(&self.file, group, |_, image| patch(image, options, llvm));
        let images: Vec<_> = (group.iter().zip(&results))
            .filter_map(|((_, place), it)| Some((place, it.as_ref().ok()?.image.as_deref()?)))
            .collect();
        match object::put_back(&mut self.file, &images) {
            Ok(()) => {}
            Err(ObjectFault::Unsupported(reason)) => {
                results.iter_mut().flatten().for_each(|it| it.abandon(Status::Skipped, &reason));
            }
            Err(fault) => {
                let (first_name, _) = &group[0];
                self.loaded.gaps.add_fault(first_name, fault);
            }
        }
        for ((name, _), result) in group.iter().zip(results) {
            match result {
                Ok(patched) => {
                    self.loaded.results.push((name.clone(), Patched { image: None, ..patched }));
                }
                Err(fault) => self.loaded.gaps.add_fault(name, fault),
            }
        }
    }
}
