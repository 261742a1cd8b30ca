//! How many instructions there are of each kind.

use std::fmt;
use std::ops::AddAssign;

use serde::{Serialize, Serializer};

use crate::isa::{Class, Format, Inst, Quirks};
use crate::listing::is_gap;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Category {
    VectorAlu,
    Matrix,
    ScalarAlu,
    VectorMemory,
    ScalarMemory,
    Lds,
    Wait,
    Branch,
    Other,
}

/// Each with its name in text, in the order of their declaration.
const CATEGORIES: [(Category, &str); 9] = [
    (Category::VectorAlu, "VALU"),
    (Category::Matrix, "matrix"),
    (Category::ScalarAlu, "SALU"),
    (Category::VectorMemory, "VMEM"),
    (Category::ScalarMemory, "SMEM"),
    (Category::Lds, "LDS"),
    (Category::Wait, "wait"),
    (Category::Branch, "branch"),
    (Category::Other, "other"),
];

impl Category {
    /// `None` for what is no instruction.
    fn of(inst: &Inst) -> Option<Category> {
        if inst.class() == Class::Label || is_gap(inst) {
            return None;
        }
        Some(match (inst.class(), inst.op.format) {
            (Class::Wait | Class::Padding | Class::Delay, _) => Category::Wait,
            (Class::Branch | Class::CondBranch | Class::Jump | Class::Call, _) => Category::Branch,
            (_, Format::Sop | Format::Sopk) => Category::ScalarAlu,
            (_, Format::Smem) => Category::ScalarMemory,
            (_, Format::Buffer | Format::Image | Format::Flat) => Category::VectorMemory,
            (_, Format::Ds | Format::LdsDirect) => Category::Lds,
            (_, Format::None | Format::Sopp | Format::Export) => Category::Other,
            _ if inst.op.quirks.contains(Quirks::MATRIX) => Category::Matrix,
            _ => Category::VectorAlu,
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mix {
    /// By [`Category`].
    counts: [usize; CATEGORIES.len()],
}

impl Mix {
    pub fn of(insts: &[Inst]) -> Mix {
        let mut mix = Mix::default();
        for category in insts.iter().filter_map(Category::of) {
            mix.counts[category as usize] += 1;
        }
        mix
    }

    pub fn total(&self) -> usize {
        self.counts.iter().sum()
    }
}

impl AddAssign for Mix {
    fn add_assign(&mut self, other: Mix) {
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let present = CATEGORIES.iter().zip(self.counts).filter(|&(_, count)| count > 0);
        let parts: Vec<_> = present.map(|((_, name), count)| format!("{count} {name}")).collect();
        out.write_str(&parts.join(", "))
    }
}

impl Serialize for Mix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(CATEGORIES.iter().map(|(category, _)| category).zip(self.counts))
    }
}
