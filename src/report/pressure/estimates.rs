//! Which figures rest on a guess, and on which.

use indexmap::IndexMap;
use serde::Serialize;

use super::Occupancy;
use crate::isa::Limit;
use crate::options::Launch;
use crate::report::function::ParsedFunction;
use crate::report::live::Unseen;

#[derive(Clone, Debug, Serialize)]
pub struct Estimates {
    /// The peaks are exact if there are none.
    pub peaks: Vec<UnseenReader>,
    /// The occupancy is exact if there are none.
    pub occupancy: Vec<Assumption>,
}

/// The first of one kind of code whose reads are guessed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct UnseenReader {
    pub cause: Unseen,
    pub line: u32,
}

/// Something that decides the occupancy and that nothing states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Assumption {
    /// It is no kernel, or nothing says that it is.
    NoDescriptor,
    /// It uses LDS, and declares none.
    LdsAtLaunch,
    /// LDS limits it, and how much depends on the size of a group.
    WorkgroupSize,
}

impl Estimates {
    pub fn of(code: &ParsedFunction, launch: Launch, occupancy: &Occupancy) -> Estimates {
        let mut first_lines = IndexMap::new();
        for inst in &code.insts {
            if let Some(unseen) = Unseen::at(code, inst) {
                first_lines.entry(unseen).or_insert(inst.line);
            }
        }
        if code.paths.end.is_some() && code.live_out.is_none() {
            first_lines.extend(code.insts.last().map(|last| (Unseen::EndOfText, last.line)));
        }
        let peaks = first_lines.into_iter().map(|(cause, line)| UnseenReader { cause, line });

        let mut assumptions = Vec::new();
        if !code.function.kernel {
            assumptions.push(Assumption::NoDescriptor);
        } else if occupancy.lds_bytes == 0
            && launch.lds_bytes.is_none()
            && code.insts.iter().any(|inst| inst.op.uses_lds())
        {
            assumptions.push(Assumption::LdsAtLaunch);
        }
        let workgroup_size = launch.workgroup_size.or(code.function.declared.workgroup_size);
        if occupancy.limited_by == Limit::Lds && workgroup_size.is_none() {
            assumptions.push(Assumption::WorkgroupSize);
        }
        Estimates { peaks: peaks.collect(), occupancy: assumptions }
    }

    /// A sentence for each, such as `the peaks: what is read by a return (line 9) is a guess`.
    pub fn sentences(&self) -> Vec<String> {
        let reader = |UnseenReader { cause, line }: &UnseenReader| {
            let noun = match cause {
                Unseen::Call => "a call",
                Unseen::Return => "a return",
                Unseen::TailCall => "a tail call",
                Unseen::UnknownCode => "unknown code",
                Unseen::IndexedRegisters => "an indexed instruction",
                Unseen::ImageAddress => "a disassembled image instruction",
                Unseen::EndOfText => "the code after the end",
            };
            format!("{noun} (line {line})")
        };
        let mut sentences = Vec::new();
        if !self.peaks.is_empty() {
            let readers: Vec<_> = self.peaks.iter().map(reader).collect();
            sentences.push(format!("the peaks: what is read by {} is a guess", readers.join(", ")));
        }
        sentences.extend(self.occupancy.iter().map(|assumption| {
            let why = match assumption {
                Assumption::NoDescriptor => "it is that of a kernel with just these registers",
                Assumption::LdsAtLaunch => "the code uses LDS and declares none, so give --lds",
                Assumption::WorkgroupSize => {
                    "no size of a group is stated, so give --workgroup-size"
                }
            };
            format!("the occupancy: {why}")
        }));
        sentences
    }
}
