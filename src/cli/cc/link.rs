//! Links that generate device code: `-flto`, `-fgpu-rdc` and the new offload driver.
//!
//! `lld` compiles the bitcode among its inputs. With `--lto-emit-asm` it writes the code as
//! listings and stops. We optimize and assemble those, and link again with the objects in the place
//! of the bitcode. If any step fails, the link runs as it was given and so speaks for itself.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{env, fs};

use super::compile::write_for_assembler;
use super::job::{Job, JobRole, is_native};
use super::link_inputs::{BitcodeInput, bitcode_inputs, without_bitcode};
use super::listing::{Candidate, DeviceListing};
use super::plan::{DriverPlan, Lineage};
use super::{Build, PATCH_AFTERWARDS, execute, warn_of_unoptimized};
use crate::cli::{Failure, output};

/// With these the linker writes something else than a code object.
const EARLY_STOPS: [&str; 4] = ["emit-asm", "emit-llvm", "thinlto-index-only", "thinlto-single"];
const USUAL_TRIPLE: &str = "amdgcn-amd-amdhsa";

/// Why a link has to run as it was given.
struct Setback {
    why: String,
    remedy: &'static str,
}

impl Setback {
    fn new(why: impl ToString) -> Setback {
        Setback { why: why.to_string(), remedy: PATCH_AFTERWARDS }
    }
}

impl Build<'_> {
    /// Runs a job of `lld`. `clang` assembles for it.
    pub(super) fn link(
        &mut self,
        job: &Job,
        clang: &Path,
        lineage: &Lineage,
    ) -> Result<ExitStatus, Failure> {
        let link = job.expanded();
        let inputs = bitcode_inputs(&link);
        if link.role() != JobRole::LinksDevice || inputs.is_empty() {
            return job.run();
        }
        let folder = tempfile::Builder::new().prefix("link").tempdir_in(self.scratch);
        let folder = folder.map_err(|error| Failure::about(self.scratch, error))?;
        let mut attempt = Attempt::new(&link, &inputs, folder.path());
        match attempt.run(self, clang, lineage) {
            Ok(listings) => {
                attempt.messages.lines().for_each(output::note);
                listings.into_iter().try_for_each(|listing| self.accept(listing, lineage))?;
                Ok(ExitStatus::default())
            }
            Err(Setback { why, remedy }) => {
                let status = job.run()?;
                if status.success() {
                    warn_of_unoptimized(&lineage.source, why, remedy);
                }
                Ok(status)
            }
        }
    }

    /// Runs `clang-linker-wrapper`, and has the clang that it starts take us for the linker.
    pub(super) fn link_under_wrapper(
        &mut self,
        plan: &DriverPlan,
        index: usize,
    ) -> Result<ExitStatus, Failure> {
        let wrapper = &plan.jobs[index];
        let lineage = plan.lineage(index);
        let clang = plan.clang_for(wrapper);
        // An older wrapper would hand the option to the host's linker.
        let takes_option = wrapper.joined("--device-compiler=").is_some()
            || Job::from_iter([&wrapper.words[0], "--help"])
                .answer()
                .is_some_and(|help| help.contains("--device-compiler"));
        let linker = if takes_option { device_linker(wrapper, &clang) } else { None };
        let Some(linker) = linker else {
            let why = "this clang-linker-wrapper cannot be given another linker";
            warn_of_unoptimized(&lineage.source, why, "build with --no-offload-new-driver");
            return wrapper.run();
        };

        let stand_in = self.stand_in_for_linker("ld.lld", &linker, &clang, &lineage)?;
        let named = plan.jobs.iter().filter_map(|job| job.value("-triple"));
        let mut triples: Vec<_> = named.filter(|it| is_native(it)).chain([USUAL_TRIPLE]).collect();
        triples.sort_unstable();
        triples.dedup();
        let path = stand_in.program.display();
        let options = triples.iter().map(|it| format!("--device-compiler={it}=--ld-path={path}"));
        let status = wrapper.clone().with(options).run()?;

        let links = stand_in.finished_links()?;
        if status.success() && links.is_empty() && plan.feeds_bitcode_to(index) {
            let why = "clang-linker-wrapper did not link it with lld";
            warn_of_unoptimized(&lineage.source, why, PATCH_AFTERWARDS);
        }
        self.records.extend(links.into_iter().flatten());
        Ok(status)
    }

    /// Runs the driver itself, and has it find us first when it looks for the device's linker.
    pub(super) fn link_under_driver(&mut self, plan: &DriverPlan) -> Result<ExitStatus, Failure> {
        let Some(index) = plan.jobs.iter().position(|job| job.role() == JobRole::LinksDevice)
        else {
            return execute(&mut self.args.as_given());
        };
        let job = &plan.jobs[index];
        let name = job.program().file_name().unwrap_or_default().to_string_lossy();
        // The last job is the host's link, which names the product.
        let lineage = plan.lineage(plan.jobs.len() - 1);
        let stand_in =
            self.stand_in_for_linker(&name, &job.words[0], &plan.clang_for(job), &lineage)?;
        // The option `-B` would do too, but clang derives names of symbols from its options.
        let theirs = env::var_os("COMPILER_PATH").unwrap_or_default();
        let theirs = env::split_paths(&theirs).filter(|folder| !folder.as_os_str().is_empty());
        let folders = env::join_paths([stand_in.folder().to_owned()].into_iter().chain(theirs));
        let folders = folders.map_err(|error| Failure::about(stand_in.folder(), error))?;
        let status = execute(self.args.as_given().env("COMPILER_PATH", folders))?;

        let links = stand_in.finished_links()?;
        if status.success() && links.is_empty() {
            let why = format_args!("clang found {} before gcnpeep", job.words[0]);
            warn_of_unoptimized(
                &lineage.source,
                why,
                "leave out the option -B that names its folder",
            );
        }
        self.records.extend(links.into_iter().flatten());
        Ok(status)
    }
}

/// The linker that the wrapper's clang would have run.
fn device_linker(wrapper: &Job, clang: &Path) -> Option<String> {
    let for_compiler = wrapper.arguments().iter().filter(|it| it.starts_with("--device-compiler="));
    match for_compiler.filter_map(|option| option.split_once("--ld-path=")).next_back() {
        Some((_, chosen)) => Some(chosen.to_owned()),
        None => Job::from_iter([clang.to_str()?, "-print-prog-name=ld.lld"]).answer(),
    }
}

/// One try at making a code object by way of assembly.
struct Attempt<'a> {
    link: &'a Job,
    inputs: &'a [BitcodeInput],
    /// A new folder, whose name is random.
    folder: &'a Path,
    /// What the linker has said, which is shown only if the try succeeds.
    messages: String,
}

impl<'a> Attempt<'a> {
    fn new(link: &'a Job, inputs: &'a [BitcodeInput], folder: &'a Path) -> Attempt<'a> {
        Attempt { link, inputs, folder, messages: String::new() }
    }

    fn run(
        &mut self,
        build: &Build,
        clang: &Path,
        lineage: &Lineage,
    ) -> Result<Vec<Candidate>, Setback> {
        let listings = self.generate()?;
        let has_code = |listing: &DeviceListing| listing.text.contains("@function");
        let is_partitioned = listings.iter().filter(|it| has_code(it)).count() > 1;
        let mut optimized = Vec::new();
        let mut relink = without_bitcode(self.link, self.inputs);
        for (index, mut listing) in listings.into_iter().enumerate() {
            let source = self.folder.join(format!("{index}.s"));
            let object = source.with_extension("o").display().to_string();
            let assembler = assembler(clang, &listing, &source)?.with_output(&object);
            let text = if has_code(&listing) {
                listing.part = is_partitioned.then_some(optimized.len() + 1);
                optimized.push(build.optimize(listing, lineage));
                &optimized[optimized.len() - 1].text
            } else {
                &listing.text
            };
            write_for_assembler(&source, text).map_err(Setback::new)?;
            step(&assembler, "clang refuses the listing")?;
            // The linker too puts the objects that it generates after all others.
            relink = relink.with([object]);
        }
        self.messages += &step(&relink, "the optimized objects do not link")?;
        Ok(optimized)
    }

    /// Has the linker write its listings: one for each partition of the code, in their order.
    fn generate(&mut self) -> Result<Vec<DeviceListing>, Setback> {
        let options = || self.link.arguments().iter().filter(|word| word.starts_with('-'));
        if let Some(stop) = options().find(|it| EARLY_STOPS.iter().any(|stop| it.contains(stop))) {
            return Err(Setback { why: format!("the link has {stop}"), remedy: "leave that out" });
        }
        // The linker names each file after its output.
        let stem = format!("{}.out", self.folder.file_name().unwrap_or_default().display());
        let output = self.folder.join(&stem).display().to_string();
        let done = step(&self.link.with_output(&output).with(["--lto-emit-asm"]), "lld fails");
        // The listings of ThinLTO land beside their bitcode, under names that may clash.
        let folders = self.inputs.iter().filter_map(|input| input.path.parent());
        let strays: Vec<_> = folders.flat_map(|folder| files_named(folder, &stem)).collect();
        if !strays.is_empty() {
            strays.iter().for_each(|stray| drop(fs::remove_file(stray)));
            return Err(Setback { why: "it uses ThinLTO".into(), remedy: "build with full LTO" });
        }
        self.messages = done?;

        let mut listings = Vec::new();
        let saves_temps = options().any(|option| option.contains("save-temps"));
        for file in files_named(self.folder, &stem) {
            let ending = file.display().to_string().split_off(output.len());
            if saves_temps && let Some(product) = self.link.output() {
                fs::copy(&file, format!("{product}{ending}")).map_err(Setback::new)?;
            }
            // Until LLVM 17 a listing's name ends in its number alone.
            if ending.ends_with(".s") || ending.bytes().all(|byte| byte.is_ascii_digit()) {
                listings.push(DeviceListing::read(&file).map_err(Setback::new)?);
            }
        }
        if listings.is_empty() {
            return Err(Setback::new("lld writes no assembly for it"));
        }
        settle_targets(&mut listings, self.link);
        Ok(listings)
    }
}

/// Runs a job, and gives its messages. `failure` says what it means if the job fails.
fn step(job: &Job, failure: &str) -> Result<String, Setback> {
    let done = job.run_quietly().map_err(Setback::new)?;
    let messages = String::from_utf8_lossy(&done.stderr).into_owned();
    if done.status.success() {
        Ok(messages)
    } else {
        Err(Setback::new(format_args!("{failure}: {}", messages.trim_end())))
    }
}

/// The files whose names start with `stem`, in the order of the numbers in their names.
fn files_named(folder: &Path, stem: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(stem));
    let mut files: Vec<_> = named.map(|entry| entry.path()).collect();
    files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
    files
}

/// Gives each listing its processor and its wave size. Bitcode holds the wave size in each
/// function, so the link need not name it. A partition with no kernel takes that of the others.
fn settle_targets(listings: &mut [DeviceListing], link: &Job) {
    let stated = |listing: &DeviceListing| {
        let (_, value) = listing.text.split_once(".amdhsa_wavefront_size32 ")?;
        Some(if value.starts_with('0') { 64 } else { 32 })
    };
    let common = listings.iter().find_map(stated);
    for listing in listings {
        listing.lanes = stated(listing).or(common);
        listing.processor = link.joined("-plugin-opt=mcpu=").map(String::from);
    }
}

/// The command that assembles `source`, which will hold the listing.
fn assembler(clang: &Path, listing: &DeviceListing, source: &Path) -> Result<Job, Setback> {
    let (triple, processor) =
        listing.target().ok_or_else(|| Setback::new("lld's assembly states no target"))?;
    let mut job = Job::from_iter([clang.display().to_string()])
        .with([format!("--target={triple}"), format!("-mcpu={processor}")])
        // A line table of version 5 shows as such by its `.file 0`.
        .with(["-fdebug-default-version=4", "-c"]);
    if listing.lanes == Some(64) {
        job = job.with(["-mwavefrontsize64"]);
    }
    Ok(job.with([source.display().to_string()]))
}
