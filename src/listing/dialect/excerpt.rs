//! Makes a listing of code that is seen only in part. What is not seen becomes unknown code.

use rustc_hash::FxHashSet;

use super::{InputLine, Plain, branch_target, code, is_last, label, mnemonic};
use crate::asm::directives::data_size;
use crate::asm::implied_lanes;
use crate::asm::lexer::UNKNOWN;
use crate::asm::text::unquoted;
use crate::isa::Target;
use crate::listing::cut::NAMELESS;
use crate::listing::parts::Header;
use crate::listing::processor::of_id;
use crate::{Error, Options};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ExcerptRow<'t> {
    Function(&'t str),
    Label(&'t str),
    Instruction(&'t str),
    /// Code that is left out, or whose text is only a pattern.
    Unknown(&'t str),
}

pub const GAP: ExcerptRow = ExcerptRow::Unknown("");

/// Rows with their lines, as they are met.
#[derive(Default)]
pub struct Rows<'t> {
    pub rows: Vec<(ExcerptRow<'t>, u32)>,
    in_asm: bool,
}

impl<'t> Rows<'t> {
    /// Adds whatever a line of assembly means for the code.
    pub fn add(&mut self, text: &'t str, line: u32) {
        let (word, operands) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        let is_marker = text.contains("#ASMSTART") || text.contains("#ASMEND");
        self.in_asm = text.contains("#ASMSTART") || self.in_asm && !is_marker;
        let row = match label(text) {
            _ if is_marker => GAP,
            _ if code(text).is_empty() => return,
            _ if self.in_asm
                || text.contains("{{")
                || text.contains("[[")
                || text.contains("/*") && !text.contains("*/") =>
            {
                ExcerptRow::Unknown(text)
            }
            Some(name) => ExcerptRow::Label(name),
            None if mnemonic(text).is_some() => ExcerptRow::Instruction(text),
            None if word.starts_with('.')
                && !word.contains(':')
                && data_size(word, operands).is_none() =>
            {
                return;
            }
            None => ExcerptRow::Unknown(text),
        };
        self.rows.push((row, line));
    }

    /// Writes them as one part.
    pub fn write(&self, header: Header, target: Option<(&str, Target)>, plain: &mut Plain) {
        let first = self.rows.first().map_or(1, |&(_, line)| line);
        plain.open_part(first, header);
        if let Some((id, _)) = target {
            plain.push(first, ["\t.amdgcn_target \"", id, "\""]);
        }
        let functions = self.functions(target.map(|(_, target)| target));
        for (index, &rows) in functions.iter().enumerate() {
            let (name, line) = match *rows.iter().find(|(row, _)| *row != GAP).unwrap_or(&rows[0]) {
                (ExcerptRow::Function(name), line) => (unquoted(name).to_owned(), line),
                (_, line) => {
                    (if index == 0 { NAMELESS.to_owned() } else { format!("(line {line})") }, line)
                }
            };
            let is_bare = name == NAMELESS
                && functions.len() == 1
                && !rows.iter().any(|(row, _)| matches!(row, ExcerptRow::Label(_)));
            if !is_bare {
                plain.open_function(line, &name);
            }
            write_code(rows, plain);
            if !is_bare {
                plain.close_function(&name);
            }
        }
    }

    /// Besides at a name, a function starts where code cannot belong to the one before: where
    /// nothing leads to it, or its masks are of the other wave size.
    fn functions(&self, target: Option<Target>) -> Vec<&[(ExcerptRow<'t>, u32)]> {
        let (mut starts, mut lanes, mut has_stopped) = (vec![0], None, false);
        for (index, &(row, _)) in self.rows.iter().enumerate() {
            match row {
                ExcerptRow::Function(_) => {
                    starts.push(index);
                    (lanes, has_stopped) = (None, false);
                }
                ExcerptRow::Label(_) => has_stopped = false,
                ExcerptRow::Instruction(text) => {
                    let implied = target.and_then(|target| implied_lanes(code(text), target));
                    if has_stopped || lanes.zip(implied).is_some_and(|(one, other)| one != other) {
                        starts.push(index);
                        lanes = None;
                    }
                    (lanes, has_stopped) = (lanes.or(implied), is_last(text));
                }
                ExcerptRow::Unknown(_) => {}
            }
        }
        starts.push(self.rows.len());
        let has_code = |(row, _): &(ExcerptRow, u32)| matches!(row, ExcerptRow::Instruction(_));
        starts
            .windows(2)
            .map(|pair| &self.rows[pair[0]..pair[1]])
            .filter(|rows| rows.iter().any(has_code))
            .collect()
    }
}

/// An unseen branch may land on any label, and a seen one may go to unseen code, so unknown code
/// stands in both places too.
fn write_code(rows: &[(ExcerptRow, u32)], plain: &mut Plain) {
    let labels: FxHashSet<_> = rows
        .iter()
        .map(|&(row, _)| row)
        .filter(|row| matches!(row, ExcerptRow::Label(_)))
        .collect();
    let has_gaps = rows.iter().any(|(row, _)| matches!(row, ExcerptRow::Unknown(_)));
    let (mut is_running, mut is_unknown) = (false, false);
    for &(row, line) in rows {
        let mut unknown = |text: &str, plain: &mut Plain| {
            if !std::mem::replace(&mut is_unknown, true) || !text.is_empty() {
                plain.push(
                    line,
                    ["\t", UNKNOWN, " ", if text.is_empty() { "lines left out" } else { text }],
                );
            }
        };
        match row {
            ExcerptRow::Function(_) => {}
            ExcerptRow::Unknown(text) if is_running || !text.is_empty() => unknown(text, plain),
            ExcerptRow::Unknown(_) => {}
            ExcerptRow::Label(name) => {
                plain.push(line, [name, ":"]);
                (is_running, is_unknown) = (true, has_gaps);
                if has_gaps {
                    plain.push(line, ["\t", UNKNOWN, " lines left out may come here"]);
                }
            }
            ExcerptRow::Instruction(text) => {
                if branch_target(text)
                    .is_some_and(|target| !labels.contains(&ExcerptRow::Label(target)))
                {
                    unknown("", plain);
                }
                plain.push(line, ["\t", text]);
                (is_running, is_unknown) = (!is_last(text), false);
            }
        }
    }
}

/// Reads numbered lines of plain assembly.
pub fn read(lines: &[InputLine], options: &Options, plain: &mut Plain) -> Result<(), Error> {
    let targets: FxHashSet<_> = lines.iter().filter_map(|line| branch_target(line.text)).collect();
    let is_function =
        |name: &&str| !name.starts_with('.') && !name.starts_with("BB") && !targets.contains(name);
    let mut rows = Rows::default();
    for line in lines {
        let function = label(line.text).filter(is_function);
        let runs_on =
            matches!(rows.rows.last(), Some((ExcerptRow::Instruction(text), _)) if !is_last(text));
        if line.follows_gap || function.is_some() && runs_on {
            rows.rows.push((GAP, line.number));
        }
        match function {
            Some(name) => rows.rows.push((ExcerptRow::Function(name), line.number)),
            None => rows.add(line.text, line.number),
        }
    }
    let stated = lines
        .iter()
        .find_map(|line| line.text.strip_prefix(".amdgcn_target"))
        .map(|it| unquoted(code(it).trim()));
    let id = stated
        .map(str::to_owned)
        .or(options.mcpu.as_ref().map(|mcpu| format!("amdgcn-amd-amdhsa--{mcpu}")));
    let target = id.as_deref().map(|id| of_id(id, None).map(|target| (id, target))).transpose()?;
    rows.write(Header::default(), target, plain);
    Ok(())
}
