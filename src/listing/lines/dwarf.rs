//! Reads lines and inlined calls out of DWARF.
//!
//! Debug information only explains figures and changes none. So where it is damaged, what could be
//! read up to there is kept, and nothing is said.

use std::ops::Range;
use std::sync::Arc;

use gimli::{AttributeValue, EndianSlice, LittleEndian};

use super::{Frame, LineTable, Location, NumberedFiles, SourceFile};

pub type Dwarf<'a> = gimli::Dwarf<EndianSlice<'a, LittleEndian>>;
type CompileUnit<'a> = gimli::UnitRef<'a, EndianSlice<'a, LittleEndian>>;

/// Gives the lines of the listing that show some addresses.
type LinesOf<'a> = &'a dyn Fn(Range<u64>) -> Range<u32>;

impl LineTable {
    /// Of a code object and its disassembly.
    pub fn of_dwarf(dwarf: &Dwarf, lines_of: LinesOf) -> LineTable {
        let mut table = LineTable::default();
        for_each_unit(dwarf, |unit| {
            let files = files(unit)?;
            table.add_rows(unit, &files, lines_of)?;
            table.add_inlined_calls(unit, &files, lines_of)
        });
        table
    }

    /// The addresses in the debug sections of a listing are its lines.
    pub(super) fn add_inlined_calls_of_listing(&mut self, dwarf: &Dwarf, files: &NumberedFiles) {
        let lines_of = |addresses: Range<u64>| addresses.start as u32..addresses.end as u32;
        for_each_unit(dwarf, |unit| self.add_inlined_calls(unit, files, &lines_of));
    }

    fn add_rows(
        &mut self,
        unit: CompileUnit,
        files: &NumberedFiles,
        lines_of: LinesOf,
    ) -> gimli::Result<()> {
        let Some(program) = unit.line_program.clone() else { return Ok(()) };
        let mut rows = program.rows();
        while let Some((_, row)) = rows.next_row()? {
            let lines = lines_of(row.address()..row.address().saturating_add(1));
            if let (Some(file), Some(line)) = (files.get(&row.file_index()), row.line())
                && !row.end_sequence()
                && !lines.is_empty()
            {
                let location = Location { file: file.clone(), line: line.get() as u32 };
                self.rows.insert(lines.start, Frame { location, inlined_at: None });
            }
        }
        Ok(())
    }

    /// Gives each row the innermost inlined call that covers it.
    fn add_inlined_calls(
        &mut self,
        unit: CompileUnit,
        files: &NumberedFiles,
        lines_of: LinesOf,
    ) -> gimli::Result<()> {
        struct OpenCall {
            depth: isize,
            index: usize,
        }
        let mut around: Vec<OpenCall> = Vec::new();
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            around.retain(|call| call.depth < entry.depth());
            if entry.tag() != gimli::DW_TAG_inlined_subroutine {
                continue;
            }
            let number = |name| match entry.attr_value(name)? {
                AttributeValue::FileIndex(index) => Some(index),
                value => value.udata_value(),
            };
            let file = number(gimli::DW_AT_call_file).and_then(|index| files.get(&index));
            let Some(file) = file.cloned() else { continue };
            let location =
                Location { file, line: number(gimli::DW_AT_call_line).unwrap_or(0) as u32 };
            let inlined_at = around.last().map(|call| call.index);
            let (index, _) = self.calls.insert_full(Frame { location, inlined_at });
            around.push(OpenCall { depth: entry.depth(), index });

            // The calls inside this one come later, and take their own rows back.
            let mut ranges = unit.die_ranges(entry)?;
            while let Some(range) = ranges.next()? {
                let lines = lines_of(range.begin..range.end.max(range.begin));
                if !lines.is_empty() {
                    self.rows.range_mut(lines).for_each(|(_, row)| row.inlined_at = Some(index));
                }
            }
        }
        Ok(())
    }
}

/// A unit that is damaged does not keep the next from being read.
fn for_each_unit(dwarf: &Dwarf, mut read: impl FnMut(CompileUnit) -> gimli::Result<()>) {
    let mut headers = dwarf.units();
    while let Ok(Some(header)) = headers.next() {
        _ = dwarf.unit(header).and_then(|unit| read(unit.unit_ref(dwarf)));
    }
}

fn files(unit: CompileUnit) -> gimli::Result<NumberedFiles> {
    let mut files = NumberedFiles::default();
    let Some(header) = unit.line_program.as_ref().map(|program| program.header()) else {
        return Ok(files);
    };
    let text = |value| gimli::Result::Ok(unit.attr_string(value)?.to_string_lossy().into_owned());
    let compiled_in = unit.comp_dir.map(|folder| folder.to_string_lossy()).unwrap_or_default();
    // DWARF 5 counts files from 0, and earlier versions from 1.
    for index in 0..=header.file_names().len() as u64 {
        let Some(file) = header.file(index) else { continue };
        let folder = file.directory(header).map(text).transpose()?.unwrap_or_default();
        let folder = std::path::Path::new(&*compiled_in).join(folder).display().to_string();
        files.insert(index, Arc::new(SourceFile { name: text(file.path_name())?, folder }));
    }
    Ok(files)
}
