//! One of the programs that clang's driver runs.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Output, Stdio};

use crate::cli::Failure;
use crate::interrupt;

/// Options of a compile job that the assembler takes too, with a value in the next argument.
const SHARED_PAIRS: &[&str] = &[
    "-o",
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

/// A program and its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// The program comes first.
    pub words: Vec<String>,
}

/// What a job does with AMD GPU code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobRole {
    CompilesToObject,
    CompilesToAssembly,
    CompilesToBitcode,
    Assembles,
    /// `lld` makes a code object, and generates the code of any bitcode among its inputs.
    LinksDevice,
    /// `clang-linker-wrapper`, which has clang link any device code that it finds in its inputs.
    WrapsLinks,
    Other,
}

/// Whether it is the triple of an AMD GPU.
pub fn is_native(triple: &str) -> bool {
    triple.starts_with("amdgcn") || triple.starts_with("amdgpu")
}

impl<Word: Into<String>> FromIterator<Word> for Job {
    fn from_iter<Words: IntoIterator<Item = Word>>(words: Words) -> Job {
        Job { words: words.into_iter().map(Into::into).collect() }
    }
}

impl Job {
    pub fn program(&self) -> &Path {
        Path::new(&self.words[0])
    }

    pub fn arguments(&self) -> &[String] {
        &self.words[1..]
    }

    pub fn role(&self) -> JobRole {
        let triple = self.value("-triple").unwrap_or_default();
        let is_native = is_native(triple);
        // SPIR-V for AMD GPUs has a triple of its own, and is bitcode too.
        let makes_bitcode = (self.has("-emit-llvm-bc") || self.has("-emit-llvm"))
            && (is_native || triple.ends_with("amdhsa"));
        let name = self.program().file_name().unwrap_or_default().to_string_lossy();
        match self.words.get(1).map(String::as_str) {
            Some("-cc1") if makes_bitcode => JobRole::CompilesToBitcode,
            Some("-cc1") if is_native && self.has("-emit-obj") => JobRole::CompilesToObject,
            Some("-cc1") if is_native && self.has("-S") => JobRole::CompilesToAssembly,
            Some("-cc1as") if is_native => JobRole::Assembles,
            _ if name.contains("clang-linker-wrapper") => JobRole::WrapsLinks,
            _ if self.joined("-plugin-opt=mcpu=gfx").is_some() => JobRole::LinksDevice,
            _ => JobRole::Other,
        }
    }

    /// Whether it is clang itself, which explains its own failures.
    pub fn is_clang(&self) -> bool {
        self.words.get(1).is_some_and(|mode| mode.starts_with("-cc1"))
    }

    pub fn has(&self, word: &str) -> bool {
        self.arguments().iter().any(|argument| argument == word)
    }

    /// The argument after the last `option`.
    pub fn value(&self, option: &str) -> Option<&str> {
        self.words.windows(2).rfind(|pair| pair[0] == option).map(|pair| pair[1].as_str())
    }

    /// The rest of the last argument that starts with `option`.
    pub fn joined(&self, option: &str) -> Option<&str> {
        self.arguments().iter().rev().find_map(|argument| argument.strip_prefix(option))
    }

    /// The file that a job of clang reads.
    pub fn input(&self) -> &str {
        self.words.last().map_or("", String::as_str)
    }

    /// The file that it writes. `-` is standard output.
    pub fn output(&self) -> Option<&str> {
        self.value("-o").or_else(|| self.joined("-output="))
    }

    /// Whether an argument is this file, or has it for a value as in `-input=FILE`.
    pub fn names(&self, file: &str) -> bool {
        let value = format!("={file}");
        self.arguments().iter().any(|argument| argument == file || argument.contains(&value))
    }

    pub fn with_input(&self, path: &str) -> Job {
        let mut job = self.clone();
        job.words.pop();
        job.with([path])
    }

    /// The same job, writing to `path`.
    pub fn with_output(&self, path: &str) -> Job {
        self.without("-o").with(["-o", path])
    }

    pub fn with<Word: Into<String>>(mut self, words: impl IntoIterator<Item = Word>) -> Job {
        self.words.extend(words.into_iter().map(Into::into));
        self
    }

    /// The same job, without `option` and the argument after it.
    fn without(&self, option: &str) -> Job {
        let mut kept = Vec::new();
        let mut words = self.words.iter();
        while let Some(word) = words.next() {
            if word == option {
                words.next();
            } else {
                kept.push(word);
            }
        }
        kept.into_iter().collect()
    }

    /// The same compile, ending in assembly at `path`.
    pub fn to_assembly(&self, path: &str) -> Job {
        let job = self.without("-split-dwarf-output").with_output(path);
        job.words.iter().map(|word| if word == "-emit-obj" { "-S" } else { word }).collect()
    }

    /// The job that makes this compile's object from the assembly at `path`.
    pub fn assembler(&self, path: &str) -> Job {
        let mut words = vec![self.words[0].as_str(), "-cc1as", "-filetype", "obj"];
        for pair in self.words.windows(2) {
            if SHARED_PAIRS.contains(&pair[0].as_str()) {
                words.extend([pair[0].as_str(), &pair[1]]);
            } else if SHARED_JOINED.iter().any(|option| pair[0].starts_with(option)) {
                words.push(&pair[0]);
            }
        }
        words.into_iter().chain([path]).collect()
    }

    pub fn run(&self) -> Result<ExitStatus, Failure> {
        self.start(Command::status)
    }

    /// Runs it, and holds back what it writes to standard error.
    pub fn run_quietly(&self) -> Result<Output, Failure> {
        self.start(|command| command.stdout(Stdio::inherit()).output())
    }

    /// What it prints, if it runs and succeeds.
    pub fn answer(&self) -> Option<String> {
        let done = self.start(Command::output).ok().filter(|done| done.status.success())?;
        Some(String::from_utf8(done.stdout).ok()?.trim_end().to_owned())
    }

    /// As the driver does, it passes the arguments in a file if the system has no room for them.
    fn start<T>(&self, run: impl Fn(&mut Command) -> io::Result<T>) -> Result<T, Failure> {
        let result = match run(Command::new(self.program()).args(self.arguments())) {
            Err(error) if error.kind() == ErrorKind::ArgumentListTooLong => {
                self.start_with_response_file(run)
            }
            result => result,
        };
        result.map_err(|error| Failure::cannot_run(self.program(), error))
    }

    fn start_with_response_file<T>(
        &self,
        run: impl Fn(&mut Command) -> io::Result<T>,
    ) -> io::Result<T> {
        // `lld` looks for its flavor before it reads any file.
        let outside = if self.words[1] == "-flavor" { 2 } else { 0 };
        let (flavor, arguments) = self.arguments().split_at(outside);
        let quoted =
            |word: &String| format!("\"{}\"\n", word.replace('\\', "\\\\").replace('"', "\\\""));
        let mut file = interrupt::temporary(tempfile::NamedTempFile::new)?;
        file.write_all(arguments.iter().map(quoted).collect::<String>().as_bytes())?;
        run(Command::new(self.program()).args(flavor).arg(format!("@{}", file.path().display())))
    }

    /// The same job, with the words of each response file in the place of its `@FILE`.
    pub fn expanded(&self) -> Job {
        let expand = |word: &String| {
            let text = std::fs::read_to_string(word.strip_prefix('@')?).ok()?;
            shlex::split(&text)
        };
        self.words.iter().flat_map(|word| expand(word).unwrap_or(vec![word.clone()])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(words: &str) -> Job {
        words.split(' ').collect()
    }

    #[test]
    fn a_compile_splits_into_two_jobs_for_the_same_target() {
        let target = "-triple amdgcn-- -target-feature +wavefrontsize64";
        let compile = job(&format!("cc -cc1 {target} -emit-obj -O2 -o k.o k.cl"));
        assert_eq!(
            compile.to_assembly("t.s"),
            job(&format!("cc -cc1 {target} -S -O2 k.cl -o t.s"))
        );
        assert_eq!(
            compile.assembler("t.s"),
            job(&format!("cc -cc1as -filetype obj {target} -o k.o t.s"))
        );
    }
}
