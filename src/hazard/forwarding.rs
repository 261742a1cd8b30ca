//! gfx11 in wave64: a VALU must not take two forwarded results that were computed under different
//! `exec` masks (`fixVALUPartialForwardingHazard` in LLVM's `GCNHazardRecognizer`).

use smallvec::SmallVec;

use super::code::{Step, vector_reads, vector_writes};
use super::context::Context;
use super::track::{RuleState, Suspects};
use super::{Cure, Hazard, Rule};
use crate::isa::{AluWait, Inst, Reg, Traits, Unit, UnitSet};

/// The hazard needs at most this many VALUs between the two writes,
const BETWEEN: u8 = 2;
/// and at most this many between the second and the reader.
const AFTER: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RecentWrite {
    /// VALUs since.
    age: u8,
    reg: Reg,
    /// The age at which a SALU first wrote `exec`.
    switched: Option<u8>,
}

/// The VGPRs that the last few VALUs wrote, on any path.
#[derive(Clone, Default, PartialEq)]
pub(super) struct RecentWrites(SmallVec<[RecentWrite; 8]>);

impl RecentWrites {
    fn endanger(&self, inst: &Inst) -> bool {
        let read = |write: &&RecentWrite| vector_reads(inst).any(|reg| reg.overlaps(write.reg));
        self.0.iter().filter(|early| early.switched.is_some()).filter(read).any(|early| {
            self.0.iter().filter(|late| late.age <= AFTER && late.age < early.age).filter(read).any(
                |late| {
                    let between = early.age - late.age - 1;
                    between <= BETWEEN && early.switched.is_some_and(|age| age <= between)
                },
            )
        })
    }
}

impl RuleState for RecentWrites {
    const SUSPECTS: Suspects = Suspects::UnknownCode;

    fn step(&mut self, _context: &Context, step: Step, found: &mut Vec<Hazard>) {
        let inst = step.inst;
        let unknown =
            step.is(Traits::UNKNOWN) && self.0.iter().any(|write| write.switched.is_some());
        if unknown || step.is(Traits::VALU) && self.endanger(inst) {
            found.push(Hazard::new(
                Rule::PartialForwarding,
                step.id,
                UnitSet::EMPTY,
                Cure::WaitAlu(AluWait::VA_VDST),
            ));
        }
        if step.is(Traits::VALU) {
            self.0.retain(|write| {
                write.age += 1;
                let oldest = if write.switched.is_some() { BETWEEN + 1 + AFTER } else { AFTER };
                write.age <= oldest && vector_writes(inst).all(|reg| reg != write.reg)
            });
            self.0.extend(vector_writes(inst).map(|reg| RecentWrite {
                age: 0,
                reg,
                switched: None,
            }));
        } else if step.is(Traits::MEMORY) || AluWait::of(inst).meets(AluWait::VA_VDST) {
            self.0.clear();
        } else if inst.writes.intersects(UnitSet::EXEC) {
            for write in &mut self.0 {
                write.switched.get_or_insert(write.age);
            }
        }
    }

    fn merge(&mut self, other: &RecentWrites) -> bool {
        self.0.sort();
        self.0.dedup();
        let before = self.0.len();
        self.0.extend_from_slice(&other.0);
        self.0.sort();
        self.0.dedup();
        self.0.len() > before
    }

    /// Unseen code may have written any VGPR, before a write of `exec` or after it.
    fn suspect(&mut self, _context: &Context) {
        let halves = [0, 128].map(|first| Reg::new(Unit(Unit::V0.0 + first), 128));
        self.0 = [0, 1]
            .iter()
            .flat_map(|&age| halves.map(|reg| RecentWrite { age, reg, switched: Some(0) }))
            .collect();
    }
}
