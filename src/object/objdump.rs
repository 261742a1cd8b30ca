//! Runs the user's `llvm-objdump`, and finds the line of each address in what it prints.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use object::ObjectSection;

use super::ObjectFault;
use super::elf::{CodeObject, Symbol};
use crate::listing::{disassembled_address, disassembled_size};

pub struct Disassembly {
    pub text: String,
    /// The wave size that the disassembler was given for code that states none.
    pub usual_lanes: Option<u32>,
    /// The headings and instructions, in the order of their addresses.
    rows: Vec<AddressRow>,
}

struct AddressRow {
    /// Counted from [`CodeObject::base`].
    address: u64,
    line: u32,
}

/// The line of one instruction.
pub struct DisassembledLine<'t> {
    /// Counted from [`CodeObject::base`].
    pub addresses: Range<u64>,
    pub number: u32,
    pub text: &'t str,
}

impl Disassembly {
    /// `symbols` are the object's functions, and `given` is the user's wave size.
    pub fn of(
        object: &CodeObject,
        symbols: &[Symbol],
        given: Option<u32>,
        program: &Path,
    ) -> Result<Disassembly, ObjectFault> {
        let stated = || symbols.iter().filter_map(|symbol| symbol.lanes).map(u32::from);
        if let Some(given) = given
            && let Some(stated) = stated().find(|&stated| stated != given)
        {
            let message = format!("it is wave{stated} code, but --wavefront-size says {given}");
            return Err(ObjectFault::Unsupported(message));
        }
        let image = object.without_labels(symbols);
        let with_lanes = |lanes| {
            let text = run(object, &image, lanes, program)?;
            Ok::<_, ObjectFault>(Disassembly::of_text(object, text, lanes))
        };

        // The encodings do not show the wave size, so the disassembler has to be told. Where
        // both sizes were linked, each kernel takes its lines from the run that suits it.
        let usual = stated().next().or(given);
        let mut disassembly = with_lanes(usual)?;
        if let Some(other) = stated().find(|&lanes| Some(lanes) != usual) {
            let others = symbols.iter().filter(|symbol| symbol.lanes.map(u32::from) == Some(other));
            let ranges: Vec<_> = others.map(|it| disassembly.lines_of(&it.addresses)).collect();
            disassembly.take_lines(&with_lanes(Some(other))?, &ranges);
        }
        Ok(disassembly)
    }

    pub fn of_text(object: &CodeObject, text: String, usual_lanes: Option<u32>) -> Disassembly {
        let mut sections = object.code_sections();
        let (mut rows, mut base) = (Vec::new(), 0_u64);
        for (text, line) in text.lines().zip(1..) {
            if text.starts_with("Disassembly of section ") {
                base = sections.next().map_or(0, |section| object.base(section.index()));
            } else if let Some(address) = disassembled_address(text) {
                rows.push(AddressRow { address: base.saturating_add(address), line });
            }
        }
        rows.sort_by_key(|row| row.address);
        Disassembly { text, usual_lanes, rows }
    }

    /// The instructions, in the order of their addresses.
    pub fn lines(&self) -> Vec<DisassembledLine<'_>> {
        let texts: Vec<_> = self.text.lines().collect();
        let instruction = |&AddressRow { address, line }: &AddressRow| {
            let text = texts.get(line as usize - 1)?;
            let addresses = address..address.checked_add(disassembled_size(text)?)?;
            Some(DisassembledLine { addresses, number: line, text })
        };
        self.rows.iter().filter_map(instruction).collect()
    }

    /// The lines, from 1, that show these addresses.
    pub fn lines_of(&self, addresses: &Range<u64>) -> Range<u32> {
        let index = |address| self.rows.partition_point(|row| row.address < address);
        let rows = &self.rows[index(addresses.start)..index(addresses.end)];
        rows.first().zip(rows.last()).map_or(0..0, |(first, last)| first.line..last.line + 1)
    }

    /// Takes these lines from another disassembly of the same object.
    fn take_lines(&mut self, other: &Disassembly, ranges: &[Range<u32>]) {
        let mut lines: Vec<_> = self.text.split_inclusive('\n').collect();
        let others: Vec<_> = other.text.split_inclusive('\n').collect();
        for index in ranges.iter().cloned().flatten().map(|line| line as usize - 1) {
            lines[index] = others.get(index).unwrap_or(&lines[index]);
        }
        self.text = lines.concat();
    }
}

fn run(
    object: &CodeObject,
    image: &[u8],
    lanes: Option<u32>,
    program: &Path,
) -> Result<String, ObjectFault> {
    let cannot_write =
        |error| ObjectFault::NoTool(format!("cannot write a temporary file: {error}"));
    let mut file =
        crate::interrupt::temporary(tempfile::NamedTempFile::new).map_err(cannot_write)?;
    file.write_all(image).map_err(cannot_write)?;

    let mut command = Command::new(program);
    command.arg("--disassemble").arg(format!("--mcpu={}", object.target.name));
    command.args(lanes.map(|lanes| format!("--mattr=+wavefrontsize{lanes}"))).arg(file.path());
    let program = program.display();
    let done = command
        .output()
        .map_err(|error| ObjectFault::NoTool(format!("cannot run {program}: {error}")))?;
    let complaint = String::from_utf8_lossy(&done.stderr);
    // An LLVM that is older than the processor only warns, and goes on to print nonsense.
    if !done.status.success() || complaint.contains("not a recognized processor") {
        let (target, why) = (&object.target_id, complaint.lines().next().unwrap_or("it failed"));
        return Err(ObjectFault::Unsupported(format!(
            "{program} cannot disassemble {target}: {why}"
        )));
    }
    let temporary_name = file.path().display().to_string();
    Ok(String::from_utf8_lossy(&done.stdout).replacen(&temporary_name, "code object", 1))
}
