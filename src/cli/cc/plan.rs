//! The jobs that clang's driver would run for a command, as `clang -###` prints them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::job::{Job, JobRole};
use crate::cli::{Failure, output};

#[derive(Default)]
pub struct DriverPlan {
    /// In the order in which they run.
    pub jobs: Vec<Job>,
    /// All that the driver printed.
    printed: String,
    /// The lines of that which are not jobs.
    other_lines: Vec<String>,
}

/// Where a piece of device code comes from and goes to, which is what it is named after.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Lineage {
    /// The name of its source file, or of `product` if it is made from several or from objects.
    pub source: String,
    /// How many other sources of that name come before it in the command.
    pub namesakes: usize,
    /// The file that the command puts it in.
    pub product: PathBuf,
}

impl DriverPlan {
    /// Asks the driver, which is to name its temporary files in `scratch`. There are no jobs if it
    /// refuses the command, which it will explain when it is run in earnest.
    pub fn ask(command: &[OsString], scratch: Option<&Path>) -> Result<DriverPlan, Failure> {
        if command.iter().any(|argument| argument == "-###") {
            return Ok(DriverPlan::default());
        }
        // After `--`, everything is a file.
        let end = command.iter().rposition(|argument| argument == "--").unwrap_or(command.len());
        let (options, files) = command.split_at(end.max(1));
        let mut driver = Command::new(&options[0]);
        driver.args(&options[1..]).arg("-###").args(files);
        // ccache would take the question for a compile, and give an old answer with old paths.
        driver.env("CCACHE_DISABLE", "1").stdin(Stdio::null());
        driver.envs(scratch.map(|scratch| ("TMPDIR", scratch)));
        let done = driver.output().map_err(|error| Failure::cannot_run(&command[0], error))?;
        if !done.status.success() {
            return Ok(DriverPlan::default());
        }
        Ok(String::from_utf8(done.stderr).map(DriverPlan::parse).unwrap_or_else(|_| {
            output::note(output::warning(
                "gcnpeep optimizes nothing here, as a path or an argument is not UTF-8: rename it",
            ));
            DriverPlan::default()
        }))
    }

    /// A job is a line of quoted words, each after a space. A word may hold a line break, and a
    /// backslash escapes the character after it.
    fn parse(printed: String) -> DriverPlan {
        let mut plan = DriverPlan::default();
        let mut text = printed.as_str();
        while !text.is_empty() {
            let mut words = Vec::new();
            while let Some((word, rest)) = text.strip_prefix(" \"").and_then(unquote) {
                words.push(word);
                text = rest;
            }
            let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
            if words.is_empty() {
                plan.other_lines.push(line.to_owned());
            } else {
                plan.jobs.push(Job { words });
            }
            text = rest;
        }
        DriverPlan { printed, ..plan }
    }

    /// Prints what the driver would have, had it run the jobs itself.
    pub fn speak_for_driver(&self, is_verbose: bool) {
        if is_verbose {
            return output::note(self.printed.trim_end());
        }
        for line in &self.other_lines {
            if ["warning: ", "remark: ", "note: "].iter().any(|kind| line.contains(kind)) {
                output::note(line);
            }
        }
    }

    /// Whether any job may turn something into machine code for a GPU.
    pub fn generates_device_code(&self) -> bool {
        self.jobs.iter().any(generates_device_code)
    }

    /// Whether some device code is still bitcode when the command ends.
    pub fn leaves_bitcode(&self) -> bool {
        (0..self.jobs.len()).any(|index| {
            self.jobs[index].role() == JobRole::CompilesToBitcode
                && !self.chain(index).any(|later| generates_device_code(&self.jobs[later]))
        })
    }

    /// Whether device bitcode that this command compiles goes into job `index`.
    pub fn feeds_bitcode_to(&self, index: usize) -> bool {
        (0..index).any(|first| {
            self.jobs[first].role() == JobRole::CompilesToBitcode && self.leads(first, index)
        })
    }

    /// Whether a job reads a file that only the driver writes, so that the driver has to run. The
    /// old offload driver does so in the link of `-fgpu-rdc`, to embed the code objects.
    pub fn needs_driver(&self) -> bool {
        self.jobs.iter().any(|job| job.arguments().iter().any(|word| word.ends_with(".mcin")))
    }

    /// The clang that goes with a job which is not clang's own.
    pub fn clang_for(&self, job: &Job) -> PathBuf {
        let compilers =
            self.jobs.iter().filter(|job| job.is_clang()).map(|job| job.program().into());
        let installed = self.other_lines.iter().filter_map(|it| it.strip_prefix("InstalledDir: "));
        let folders = job.program().parent().into_iter().chain(installed.map(Path::new));
        let mut candidates = compilers.chain(folders.map(|folder| folder.join("clang")));
        candidates.find(|clang: &PathBuf| clang.exists()).unwrap_or("clang".into())
    }

    /// Of the device code that job `index` generates.
    pub fn lineage(&self, index: usize) -> Lineage {
        let last = self.chain(index).last().unwrap_or(index);
        let file = self.jobs[last].output().filter(|&file| file != "-");
        let product = PathBuf::from(file.unwrap_or(self.jobs[index].input()));
        let mut sources: Vec<&str> = self
            .sources()
            .filter(|&it| self.leads(it, index))
            .map(|it| self.jobs[it].input())
            .collect();
        sources.dedup();
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        let [source] = sources[..] else {
            return Lineage { source: name(&product), namesakes: 0, product };
        };
        let inputs = self.sources().map(|it| self.jobs[it].input());
        let mut earlier: Vec<&str> = inputs.take_while(|&other| other != source).collect();
        earlier.dedup();
        let source = name(Path::new(source));
        let namesakes = earlier.iter().filter(|other| name(Path::new(other)) == source).count();
        Lineage { source, namesakes, product }
    }

    /// The jobs of clang that read one of the command's own inputs.
    fn sources(&self) -> impl Iterator<Item = usize> {
        (0..self.jobs.len()).filter(|&index| {
            let job = &self.jobs[index];
            let makes_input = |earlier: &Job| earlier.output() == Some(job.input());
            job.is_clang() && !self.jobs[..index].iter().any(makes_input)
        })
    }

    /// Whether job `from` is job `to`, or its output goes into that.
    fn leads(&self, from: usize, to: usize) -> bool {
        self.chain(from).take_while(|&later| later <= to).any(|later| later == to)
    }

    /// Job `index`, the job that takes its output, the job that takes that one's, and so on.
    fn chain(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&maker| {
            let output = self.jobs[maker].output().filter(|&file| file != "-")?;
            (maker + 1..self.jobs.len()).find(|&later| self.jobs[later].names(output))
        })
    }
}

fn generates_device_code(job: &Job) -> bool {
    !matches!(job.role(), JobRole::Other | JobRole::CompilesToBitcode)
}

/// The word up to the closing quote, and the text after that.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut word = String::new();
    let mut chars = text.chars();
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

    fn plan(jobs: &[&str]) -> DriverPlan {
        DriverPlan {
            jobs: jobs.iter().map(|job| job.split(' ').collect()).collect(),
            ..DriverPlan::default()
        }
    }

    #[test]
    fn words_keep_their_quotes_spaces_and_line_breaks() {
        let printed =
            "Target: x\n \"cc\" \"-DA=\\\"\\$b \\\\\n\\\"\" \"\"\n (in-process)\n \"ld\"\n";
        let plan = DriverPlan::parse(printed.into());
        assert_eq!(
            plan.jobs,
            [Job::from_iter(["cc", "-DA=\"$b \\\n\"", ""]), Job::from_iter(["ld"])]
        );
        assert_eq!(plan.other_lines, ["Target: x", " (in-process)"]);
    }

    #[test]
    fn bitcode_is_left_unless_a_later_job_generates_its_code() {
        let bitcode = "cc -cc1 -triple amdgcn-- -emit-llvm-bc -o k.bc k.cl";
        let package = "packager -o k.out --image=file=k.bc,arch=gfx900";
        let host = "cc -cc1 -triple x86_64-- -fembed-offload-object=k.out -emit-obj -o k.o k.cl";
        assert!(plan(&[bitcode, package, host]).leaves_bitcode());
        assert!(!plan(&[bitcode, package, host, "clang-linker-wrapper k.o"]).leaves_bitcode());
        assert!(!plan(&[bitcode, "cc -cc1 -triple amdgcn-- -S -o k.s k.bc"]).leaves_bitcode());
    }

    #[test]
    fn device_code_is_named_after_its_one_source_and_its_product() {
        let plan = plan(&[
            "cc -cc1 -o 1.o a/k.cl",
            "cc -cc1 -o 2.bc b/k.cl",
            "cc -cc1 -o 2.o 2.bc",
            "ld -o out/app 1.o 2.o",
        ]);
        let lineages = [0, 2, 3].map(|index| plan.lineage(index));
        assert!(lineages.iter().all(|lineage| lineage.product == Path::new("out/app")));
        let names = lineages.each_ref().map(|lineage| (lineage.source.as_str(), lineage.namesakes));
        assert_eq!(names, [("k.cl", 0), ("k.cl", 1), ("app", 0)]);
    }
}
