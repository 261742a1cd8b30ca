//! Jobs of clang that compile or assemble for the GPU.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitStatus;

use super::job::{Job, JobRole};
use super::listing::{Candidate, DeviceListing};
use super::plan::Lineage;
use super::{Build, PATCH_AFTERWARDS, warn_of_unoptimized};
use crate::asm::to_bytes;
use crate::cli::{Failure, output};
use crate::isa::Target;

impl Build<'_> {
    /// Runs a compile as far as assembly, optimizes that, and finishes the job from it.
    pub(super) fn compile(&mut self, job: &Job, lineage: &Lineage) -> Result<ExitStatus, Failure> {
        let assembly = self.assembly_file();
        let status = self.in_colour(&job.to_assembly(&assembly)).run()?;
        if !status.success() {
            return Ok(status);
        }
        let listing = match listing_of(job, &assembly) {
            Ok(listing) => self.optimize(listing, lineage),
            Err(why) => return self.run_unoptimized(job, why),
        };
        if job.role() == JobRole::CompilesToObject {
            return self.assemble(listing, &job.assembler(&assembly), job, lineage);
        }
        let text = with_distinct_files(&listing.text);
        output::write(Path::new(job.output().unwrap_or("-")), to_bytes(&text))?;
        self.accept(listing, lineage)?;
        Ok(status)
    }

    /// Assembles an optimized copy of the job's input.
    pub(super) fn assemble_input(
        &mut self,
        job: &Job,
        lineage: &Lineage,
    ) -> Result<ExitStatus, Failure> {
        let listing = match listing_of(job, job.input()) {
            Ok(listing) => self.optimize(listing, lineage),
            Err(why) => return self.run_unoptimized(job, why),
        };
        self.assemble(listing, &job.with_input(&self.assembly_file()), job, lineage)
    }

    fn assembly_file(&self) -> String {
        self.scratch.join("device.s").display().to_string()
    }

    /// Runs `assembler` on the listing. Clang prints some things that it cannot read back, and then
    /// the `original` job builds the object directly.
    fn assemble(
        &mut self,
        listing: Candidate,
        assembler: &Job,
        original: &Job,
        lineage: &Lineage,
    ) -> Result<ExitStatus, Failure> {
        write_for_assembler(Path::new(assembler.input()), &listing.text)?;
        let done = assembler.run_quietly()?;
        let messages = String::from_utf8_lossy(&done.stderr);
        // Standard input cannot be read a second time.
        let is_final = done.status.success() || original.input() == "-";
        // Otherwise the compile has said all that there is to say of the source.
        if is_final && (original.role() == JobRole::Assembles || !done.status.success()) {
            messages.lines().for_each(output::note);
        }
        if done.status.success() {
            self.accept(listing, lineage)?;
        }
        if is_final {
            return Ok(done.status);
        }
        let why = format_args!("clang refuses the listing: {}", messages.trim_end());
        self.run_unoptimized(original, why)
    }

    /// If the job fails as it was given too, its own messages are all that matters.
    fn run_unoptimized(&self, job: &Job, why: impl Display) -> Result<ExitStatus, Failure> {
        let status = self.in_colour(job).run()?;
        if status.success() {
            warn_of_unoptimized(job.input(), why, PATCH_AFTERWARDS);
        }
        Ok(status)
    }
}

/// The listing at `path`, for the processor and the wave size of `job`.
fn listing_of(job: &Job, path: &str) -> Result<DeviceListing, Failure> {
    let processor = job.value("-target-cpu");
    let usual_lanes = processor.and_then(Target::named).map(|target| target.lanes.into());
    Ok(DeviceListing {
        processor: processor.map(String::from),
        lanes: if job.has("+wavefrontsize64") { Some(64) } else { usual_lanes },
        ..DeviceListing::read(Path::new(path))?
    })
}

pub(super) fn write_for_assembler(path: &Path, text: &str) -> Result<(), Failure> {
    let text = with_distinct_files(text);
    std::fs::write(path, to_bytes(&text)).map_err(|error| Failure::about(path, error))
}

/// Mends a line table that clang cannot read back.
///
/// For the source `./k.cl` it writes `.file 0 "/folder" "k.cl"` and `.file 1 "." "k.cl"`. The
/// assembler takes the second for the first, by its name alone, and then has no file 1. Given
/// `.file 1 "./k.cl"` it makes the table that the compiler would have.
fn with_distinct_files(text: &str) -> String {
    let mut root_name = None;
    let mut mended = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let Some(operands) = line.trim_start().strip_prefix(".file") else {
            mended += line;
            continue;
        };
        let name = operands.split_once("\" \"").and_then(|(_, rest)| rest.split('"').next());
        if operands.trim_start().starts_with("0 ") {
            root_name = name;
        } else if name.is_some() && name == root_name {
            mended += &line.replacen("\" \"", "/", 1);
            continue;
        }
        mended += line;
    }
    mended
}
