//! Runs the user's `llvm-objdump`, and finds the line of each address in what it prints.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use object::ObjectSection;

use super::elf::CodeObject;
use crate::Error;
use crate::listing::disassembled_address;

pub struct Disassembly {
    pub text: String,
    /// The headings and instructions, in the order of their addresses.
    rows: Vec<Row>,
}

struct Row {
    /// Counted from [`CodeObject::base`].
    address: u64,
    line: u32,
}

impl Disassembly {
    pub fn of(object: &CodeObject, lanes: Option<u32>, program: &Path) -> Result<Self, Error> {
        let text = run(object, lanes, program)?;
        let mut sections = object.code_sections();
        let (mut rows, mut base) = (Vec::new(), 0_u64);
        for (text, line) in text.lines().zip(1..) {
            if text.starts_with("Disassembly of section ") {
                base = sections.next().map_or(0, |section| object.base(section.index()));
            } else if let Some(address) = disassembled_address(text) {
                rows.push(Row { address: base.saturating_add(address), line });
            }
        }
        rows.sort_by_key(|row| row.address);
        Ok(Disassembly { text, rows })
    }

    /// The lines, from 1, that show these addresses.
    pub fn lines_of(&self, addresses: &Range<u64>) -> Range<u32> {
        let index = |address| self.rows.partition_point(|row| row.address < address);
        let rows = &self.rows[index(addresses.start)..index(addresses.end)];
        rows.first().zip(rows.last()).map_or(0..0, |(first, last)| first.line..last.line + 1)
    }

    /// Takes these lines from another disassembly of the same object.
    pub fn take_lines(&mut self, other: &Disassembly, ranges: &[Range<u32>]) {
        let mut lines: Vec<_> = self.text.split_inclusive('\n').collect();
        let others: Vec<_> = other.text.split_inclusive('\n').collect();
        for index in ranges.iter().cloned().flatten().map(|line| line as usize - 1) {
            lines[index] = others.get(index).unwrap_or(&lines[index]);
        }
        self.text = lines.concat();
    }
}

fn run(object: &CodeObject, lanes: Option<u32>, program: &Path) -> Result<String, Error> {
    let cannot_write = |error| Error::new(format!("cannot write a temporary file: {error}"));
    let mut file =
        crate::interrupt::temporary(tempfile::NamedTempFile::new).map_err(cannot_write)?;
    file.write_all(object.file.data()).map_err(cannot_write)?;

    let mut command = Command::new(program);
    command.arg("--disassemble").arg(format!("--mcpu={}", object.target.name));
    command.args(lanes.map(|lanes| format!("--mattr=+wavefrontsize{lanes}"))).arg(file.path());
    let program = program.display();
    let done =
        command.output().map_err(|error| Error::new(format!("cannot run {program}: {error}")))?;
    let complaint = String::from_utf8_lossy(&done.stderr);
    // An LLVM that is older than the processor only warns, and goes on to print nonsense.
    if !done.status.success() || complaint.contains("not a recognized processor") {
        let (target, why) = (&object.target_id, complaint.lines().next().unwrap_or("it failed"));
        return Err(Error::new(format!("{program} cannot disassemble {target}: {why}")));
    }
    let temporary_name = file.path().display().to_string();
    Ok(String::from_utf8_lossy(&done.stdout).replacen(&temporary_name, "code object", 1))
}
