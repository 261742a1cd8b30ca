//! Turns the GPU code in a binary into listings, with the user's `llvm-objdump`.

mod image;
mod metadata;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::Failure;
use super::input::Input;
use crate::Options;
use crate::isa::Target;
use image::Image;

/// How ELF files, archives, and plain or compressed offload bundles begin.
const MAGICS: &[&[u8]] = &[b"\x7fELF", b"!<arch>\n", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"];

pub fn is_binary(bytes: &[u8]) -> bool {
    MAGICS.iter().any(|magic| bytes.starts_with(magic))
}

/// A listing for each code object, or for each that is built for `options.mcpu`.
pub fn disassemble(
    name: &str,
    bytes: &[u8],
    options: &Options,
    objdump: Option<&Path>,
) -> Result<Vec<Input>, Failure> {
    let fail = |message: String| Failure::new(format_args!("{name}: {message}"));
    let unpacked = image::unpack(bytes).map_err(fail)?;
    let mut images = Vec::new();
    for bytes in std::iter::once(bytes).chain(unpacked.iter().map(Vec::as_slice)) {
        images.extend(image::find(bytes).map_err(fail)?);
    }
    if images.is_empty() {
        return Err(fail("this binary holds no AMD GPU code object".into()));
    }
    let names = names(name, &images);
    let wanted =
        |image: &Image| options.mcpu.as_ref().is_none_or(|mcpu| matches(mcpu, &image.target));
    if !images.iter().any(wanted) {
        let targets: indexmap::IndexSet<_> =
            images.iter().map(|image| image.target.as_str()).collect();
        return Err(fail(format!(
            "--mcpu names none of its targets: {}",
            Vec::from_iter(targets).join(", ")
        )));
    }
    let objdump = objdump.map(PathBuf::from).or_else(newest_objdump).ok_or_else(|| {
        fail(
            "a code object needs llvm-objdump: put one on the PATH, or name it with --objdump"
                .into(),
        )
    })?;
    let chosen = images.par_iter().zip(names).filter(|(image, _)| wanted(image));
    chosen.map(|(image, name)| listing(name, image, options, &objdump)).collect()
}

/// Whether `mcpu` names the target's processor, and no feature that the target has the other way.
fn matches(mcpu: &str, target: &str) -> bool {
    let processor = |id: &str| Target::named(id).map(|target| target.name);
    let contradicts = |(on, off): (&str, &str)| mcpu.contains(on) && target.contains(off);
    processor(mcpu) == processor(target)
        && ![("xnack+", "xnack-"), ("xnack-", "xnack+")].into_iter().any(contradicts)
}

/// `lib.so:gfx90a`, then `lib.so:gfx90a#2`. A lone code object goes by the name of its file.
fn names(file: &str, images: &[Image]) -> Vec<String> {
    let mut seen = rustc_hash::FxHashMap::default();
    let name = |image: &Image| match *seen
        .entry(image.target.clone())
        .and_modify(|count| *count += 1)
        .or_insert(1)
    {
        _ if images.len() == 1 => file.into(),
        1 => format!("{file}:{}", image.target),
        count => format!("{file}:{}#{count}", image.target),
    };
    images.iter().map(name).collect()
}

fn listing(
    name: String,
    image: &Image,
    options: &Options,
    objdump: &Path,
) -> Result<Input, Failure> {
    let kernels = metadata::kernels(image.bytes);
    let stated = kernels.first().map(|kernel| kernel.wavefront_size);
    if let (Some(stated), Some(given)) = (stated, options.wavefront_size)
        && stated != given
    {
        return Err(Failure::new(format_args!(
            "{name} is wave{stated} code, but --wavefront-size says {given}"
        )));
    }
    let wavefront_size = stated.or(options.wavefront_size);

    let mut file = tempfile::NamedTempFile::new().map_err(Failure::new)?;
    file.write_all(image.bytes).map_err(Failure::new)?;
    let mut command = Command::new(objdump);
    command
        .arg("--disassemble")
        .arg(format!("--mcpu={}", image.target.split(':').next().unwrap_or_default()));
    command.args(wavefront_size.map(|lanes| format!("--mattr=+wavefrontsize{lanes}")));
    let done =
        command.arg(file.path()).output().map_err(|error| Failure::cannot_run(objdump, error))?;
    let complaint = String::from_utf8_lossy(&done.stderr);
    // An LLVM that is older than the processor only warns, and goes on to print nonsense.
    if !done.status.success() || complaint.contains("not a recognized processor") {
        let (objdump, target, why) =
            (objdump.display(), &image.target, complaint.lines().next().unwrap_or("it failed"));
        return Err(Failure::new(format_args!(
            "{name}: {objdump} cannot disassemble {target}: {why}"
        )));
    }
    let code = String::from_utf8_lossy(&done.stdout).replacen(
        &file.path().display().to_string(),
        "code object",
        1,
    );
    let options = Options { mcpu: Some(image.target.clone()), wavefront_size, ..options.clone() };
    Ok(Input { name, text: code + &metadata::directives(&kernels), options })
}

/// Distributions install several, as `llvm-objdump-22`, and the plain name is often the oldest.
fn newest_objdump() -> Option<PathBuf> {
    static NEWEST: OnceLock<Option<PathBuf>> = OnceLock::new();
    let search = || {
        let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
        let entries =
            folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let programs =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("llvm-objdump"));
        let versions =
            programs.filter_map(|entry| Some((major_version(&entry.path())?, entry.path())));
        versions.min_by_key(|&(version, _)| std::cmp::Reverse(version)).map(|(_, path)| path)
    };
    NEWEST.get_or_init(search).clone()
}

fn major_version(program: &Path) -> Option<u32> {
    let banner = Command::new(program).arg("--version").output().ok()?.stdout;
    String::from_utf8_lossy(&banner).split_once("LLVM version ")?.1.split('.').next()?.parse().ok()
}
