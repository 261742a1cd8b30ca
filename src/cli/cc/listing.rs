//! One listing of a build: optimizing it, and saving it for `--keep`.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::plan::Lineage;
use super::{Build, PATCH_AFTERWARDS, warn_of_unoptimized};
use crate::Options;
use crate::asm::{to_bytes, to_text};
use crate::cli::opt::summary::{self, Detail, ListingRecord};
use crate::cli::{Failure, input, output};

/// Assembly that a job has made, or was about to read.
pub struct DeviceListing {
    pub text: String,
    /// The processor, where the job names one.
    pub processor: Option<String>,
    /// The wave size, where the job implies one.
    pub lanes: Option<u32>,
    /// Its number, if a link made several.
    pub part: Option<usize>,
}

/// An optimized listing that is not yet known to assemble.
pub struct Candidate {
    pub text: String,
    original: String,
    /// What `--keep` calls it, without an extension.
    file_name: String,
    /// `None` if it could not be read, and so is the original.
    record: Option<ListingRecord>,
}

impl DeviceListing {
    pub fn read(path: &Path) -> Result<DeviceListing, Failure> {
        let text = to_text(input::read_bytes(path)?);
        Ok(DeviceListing { text, processor: None, lanes: None, part: None })
    }

    /// The triple that it states, and the processor with its features: `gfx90a:xnack-`.
    pub fn target(&self) -> Option<(&str, &str)> {
        let (_, rest) = self.text.split_once(".amdgcn_target \"")?;
        let target = rest.split('"').next()?;
        let (triple, processor) = target.split_at(target.find("-gfx")?);
        Some((triple.trim_end_matches('-'), &processor[1..]))
    }
}

impl Build<'_> {
    pub(super) fn optimize(&self, listing: DeviceListing, lineage: &Lineage) -> Candidate {
        let processor = listing.processor.as_deref().unwrap_or("amdgcn");
        let part = listing.part.map_or(String::new(), |part| format!(".{part}"));
        let name = format!("{}:{processor}{part}", lineage.source);
        // A build may have one processor twice, with other features.
        let id = listing.target().map_or(processor, |(_, id)| id).replace([':', '/'], "_");
        let file_name = match lineage.namesakes {
            0 => format!("{}.{id}{part}", lineage.source),
            earlier => format!("{}.{}.{id}{part}", lineage.source, earlier + 1),
        };

        let options = Options {
            mcpu: listing.processor,
            wavefront_size: listing.lanes,
            ..self.options.clone()
        };
        let original = listing.text;
        match crate::optimize(&original, &options) {
            Ok(mut optimized) => {
                let text = std::mem::take(&mut optimized.text);
                let detail = if self.args.verbose { Detail::Notes } else { Detail::Warnings };
                let record = ListingRecord::new(name, optimized, self.args.report.detail(detail));
                Candidate { text, original, file_name, record: Some(record) }
            }
            Err(error) => {
                let why = format_args!("it cannot read the listing: {error}");
                warn_of_unoptimized(name, why, PATCH_AFTERWARDS);
                Candidate { text: original.clone(), original, file_name, record: None }
            }
        }
    }

    /// Reports a listing that has become part of the result.
    pub(super) fn accept(&mut self, listing: Candidate, lineage: &Lineage) -> Result<(), Failure> {
        if let Some(folder) = &self.args.keep {
            listing.keep(folder, &lineage.product)?;
        }
        if let Some(record) = listing.record {
            record.remarks.iter().for_each(output::note);
            self.records.push(record);
        }
        Ok(())
    }
}

impl Candidate {
    /// No two commands of a build have one product, so no two write one file here.
    fn keep(&self, folder: &Path, product: &Path) -> Result<(), Failure> {
        let absolute = |path| std::path::absolute(path).map_err(|it| Failure::about(path, it));
        let place = mirrored(&absolute(product)?, &absolute(folder)?);
        let save = |kind: &str, extension: &str, contents: &[u8]| {
            let folder = folder.join(kind).join(&place);
            fs::create_dir_all(&folder).map_err(|error| Failure::about(&folder, error))?;
            output::write(&folder.join(format!("{}.{extension}", self.file_name)), contents)
        };
        save("before", "s", &to_bytes(&self.original))?;
        save("after", "s", &to_bytes(&self.text))?;
        let report = summary::json(self.record.as_slice()).map_err(Failure::new)?;
        save("reports", "json", report.as_bytes())
    }
}

/// The way to `product` from the parent of `folder`, with `_` for each step upward. Two build trees
/// with a folder each so get the same names, and can be compared.
fn mirrored(product: &Path, folder: &Path) -> PathBuf {
    let product = steps(product);
    let mut parent = steps(folder);
    parent.pop();
    let shared = product.iter().zip(&parent).take_while(|(one, other)| one == other).count();
    let upward = std::iter::repeat_n(OsString::from("_"), parent.len() - shared);
    upward.chain(product.into_iter().skip(shared)).collect()
}

/// The names on the way from the root to an absolute path.
fn steps(path: &Path) -> Vec<OsString> {
    let mut steps = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => steps.push(name.to_owned()),
            Component::ParentDir => drop(steps.pop()),
            _ => {}
        }
    }
    steps
}

#[test]
fn a_kept_listing_lies_inside_the_folder_wherever_its_product_does() {
    let place = |product| mirrored(Path::new(product), Path::new("/work/build/kept"));
    assert_eq!(place("/work/build/lib/k.o"), Path::new("lib/k.o"));
    assert_eq!(place("/work/build/lib/../../k.o"), Path::new("_/k.o"));
    assert_eq!(place("/tmp/k.o"), Path::new("_/_/tmp/k.o"));
}
