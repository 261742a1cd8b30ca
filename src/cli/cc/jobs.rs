//! The programs that clang's driver would run, as `clang -###` prints them.

use std::fs::File;
use std::io::Read;

/// Options of a compile job that the assembler takes too, with a value in the next argument.
const SHARED_PAIRS: &[&str] = &[
    "-triple",
    "-target-cpu",
    "-target-feature",
    "-mrelocation-model",
    "-split-dwarf-output",
    "-mllvm",
];
/// The same, for those whose value is joined to them.
const SHARED_JOINED: &[&str] = &[
    "-dwarf-version=",
    "-fdebug-compilation-dir=",
    "-fdebug-prefix-map=",
    "--compress-debug-sections",
];
const BITCODE_MAGIC: [u8; 4] = *b"BC\xc0\xde";

/// A program and its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job(pub Vec<String>);

/// What a job does with AMD GPU code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    CompilesToObject,
    CompilesToAssembly,
    CompilesToBitcode,
    Assembles,
    Other,
}

impl Job {
    pub fn role(&self) -> Role {
        let triple = self.value("-triple").unwrap_or_default();
        let native = triple.starts_with("amdgcn") || triple.starts_with("amdgpu");
        let bitcode = self.has("-emit-llvm-bc") || self.has("-emit-llvm");
        match self.0.get(1).map(String::as_str) {
            Some("-cc1") if bitcode && (native || triple.ends_with("amdhsa")) => {
                Role::CompilesToBitcode
            }
            Some("-cc1") if native && self.has("-emit-obj") => Role::CompilesToObject,
            Some("-cc1") if native && self.has("-S") => Role::CompilesToAssembly,
            Some("-cc1as") if native => Role::Assembles,
            _ => Role::Other,
        }
    }

    /// Whether it is clang itself, which explains its own failures.
    pub fn is_clang(&self) -> bool {
        self.0.get(1).is_some_and(|mode| mode.starts_with("-cc1"))
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|arg| arg == word)
    }

    /// The argument after the last `option`.
    pub fn value(&self, option: &str) -> Option<&str> {
        self.0.windows(2).rfind(|pair| pair[0] == option).map(|pair| pair[1].as_str())
    }

    /// The file that a job of clang reads.
    pub fn input(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    pub fn with_input(&self, path: &str) -> Job {
        Job(self.0[..self.0.len() - 1].iter().cloned().chain([path.into()]).collect())
    }

    /// The same compile, ending in assembly at `path`.
    pub fn to_assembly(&self, path: &str) -> Job {
        let (mut words, mut rest) = (Vec::new(), self.0.iter());
        while let Some(word) = rest.next() {
            match word.as_str() {
                "-emit-obj" => words.push("-S".into()),
                "-o" => words
                    .extend(rest.next().map(|_| ["-o".into(), path.into()]).into_iter().flatten()),
                "-split-dwarf-output" => drop(rest.next()),
                _ => words.push(word.clone()),
            }
        }
        Job(words)
    }

    /// The job that makes this compile's object from the assembly at `path`.
    pub fn assembler(&self, path: &str) -> Job {
        let mut words = vec![self.0[0].as_str(), "-cc1as", "-filetype", "obj"];
        for pair in self.0.windows(2) {
            if pair[0] == "-o" || SHARED_PAIRS.contains(&pair[0].as_str()) {
                words.extend([pair[0].as_str(), &pair[1]]);
            } else if SHARED_JOINED.iter().any(|option| pair[0].starts_with(option)) {
                words.push(&pair[0]);
            }
        }
        Job(words.into_iter().chain([path]).map(String::from).collect())
    }

    /// Whether it is a link that generates device code from bitcode made before this command.
    fn links_device_bitcode(&self, compiles_here: bool) -> bool {
        let offloads = self.has("elf64_amdgpu") || self.0[0].contains("clang-linker-wrapper");
        let links_device = self.0.iter().any(|arg| arg.starts_with("-plugin-opt=mcpu=gfx"));
        (offloads && !compiles_here)
            || (links_device && self.0[1..].iter().any(|arg| is_bitcode(arg)))
    }
}

fn is_bitcode(path: &str) -> bool {
    let mut magic = [0; 4];
    std::path::Path::new(path).is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == BITCODE_MAGIC
}

/// Whether the jobs build device code that is never assembly.
pub fn bypass_assembly(jobs: &[Job]) -> bool {
    let handled = || jobs.iter().filter(|job| job.role() != Role::Other);
    jobs.iter().any(|job| match job.role() {
        Role::CompilesToBitcode => !handled().any(|later| Some(later.input()) == job.value("-o")),
        Role::Other => job.links_device_bitcode(handled().next().is_some()),
        _ => false,
    })
}

/// Separates the jobs from the driver's other lines. A job is a line of quoted words, each after a
/// space. A word may hold a line break, and a backslash escapes the character after it.
pub fn parse(mut text: &str) -> (Vec<Job>, Vec<&str>) {
    let (mut jobs, mut others) = (Vec::new(), Vec::new());
    while !text.is_empty() {
        let mut words = Vec::new();
        while let Some((word, rest)) = text.strip_prefix(" \"").and_then(unquote) {
            words.push(word);
            text = rest;
        }
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        if words.is_empty() {
            others.push(line)
        } else {
            jobs.push(Job(words))
        }
        text = rest;
    }
    (jobs, others)
}

/// The word up to the closing quote, and the text after that.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (mut word, mut chars) = (String::new(), text.chars());
    loop {
        match chars.next()? {
            '"' => return Some((word, chars.as_str())),
            '\\' => word.push(chars.next()?),
            other => word.push(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(words: &str) -> Job {
        Job(words.split(' ').map(String::from).collect())
    }

    #[test]
    fn words_keep_their_quotes_spaces_and_line_breaks() {
        let (jobs, others) =
            parse("Target: x\n \"cc\" \"-DA=\\\"\\$b \\\\\n\\\"\" \"\"\n (in-process)\n \"ld\"\n");
        assert_eq!(
            jobs,
            [Job(vec!["cc".into(), "-DA=\"$b \\\n\"".into(), String::new()]), job("ld")]
        );
        assert_eq!(others, ["Target: x", " (in-process)"]);
    }

    #[test]
    fn a_compile_splits_into_two_jobs_for_the_same_target() {
        let compile = job(
            "cc -cc1 -triple amdgcn-- -emit-obj -O2 -target-feature +wavefrontsize64 -o k.o k.cl",
        );
        assert_eq!(
            compile.to_assembly("t.s"),
            job("cc -cc1 -triple amdgcn-- -S -O2 -target-feature +wavefrontsize64 -o t.s k.cl")
        );
        assert_eq!(
            compile.assembler("t.s"),
            job(
                "cc -cc1as -filetype obj -triple amdgcn-- -target-feature +wavefrontsize64 -o k.o t.s"
            )
        );
    }

    #[test]
    fn bitcode_bypasses_us_unless_a_later_job_compiles_it() {
        let bitcode = job("cc -cc1 -triple amdgcn-- -emit-llvm-bc -o k.bc k.cl");
        let host = job("cc -cc1 -triple x86_64-- -aux-triple amdgcn-- -emit-obj -o k.o k.bc");
        assert!(bypass_assembly(&[bitcode.clone(), host]));
        assert!(!bypass_assembly(&[bitcode, job("cc -cc1 -triple amdgcn-- -S -o k.s k.bc")]));
    }
}
