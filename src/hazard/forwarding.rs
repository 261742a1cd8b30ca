//! gfx11 in wave64: a VALU must not take two forwarded results that were computed under different
//! `exec` masks.

use smallvec::SmallVec;

use super::code::{Code, vector_reads, vector_writes};
use super::kind::Kind;
use super::track::State;
use super::waits::AluWait;
use super::{Cure, Hazard, Rule};
use crate::isa::{Inst, Reg, Unit, UnitSet};

/// The hazard needs at most this many VALUs between the two writes,
const BETWEEN: u8 = 2;
/// and at most this many between the second and the reader.
const AFTER: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Write {
    /// VALUs since.
    age: u8,
    reg: Reg,
    /// The age at which a SALU first wrote `exec`.
    switched: Option<u8>,
}

/// The VGPRs that the last few VALUs wrote, on any path.
#[derive(Clone, Default)]
pub(super) struct RecentWrites(SmallVec<[Write; 8]>);

impl RecentWrites {
    fn endanger(&self, inst: &Inst) -> bool {
        let read = |write: &&Write| vector_reads(inst).any(|reg| reg.overlaps(write.reg));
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

impl State for RecentWrites {
    const CONVENTION: bool = true;

    fn step(&mut self, code: &Code, at: usize, found: &mut Vec<Hazard>) {
        let (kind, Some(inst)) = (code.kinds[at], code.insts.get(at)) else { return };
        let unknown =
            kind.contains(Kind::UNKNOWN) && self.0.iter().any(|write| write.switched.is_some());
        if unknown || kind.contains(Kind::VALU) && self.endanger(inst) {
            found.push(Hazard::new(
                Rule::PartialForwarding,
                at,
                UnitSet::EMPTY,
                Cure::WaitAlu(AluWait::VA_VDST.0),
            ));
        }
        if kind.contains(Kind::VALU) {
            self.0.retain(|write| {
                write.age += 1;
                let oldest = if write.switched.is_some() { BETWEEN + 1 + AFTER } else { AFTER };
                write.age <= oldest && vector_writes(inst).all(|reg| reg != write.reg)
            });
            self.0.extend(vector_writes(inst).map(|reg| Write { age: 0, reg, switched: None }));
        } else if kind.intersects(Kind::MEMORY)
            || kind.contains(Kind::WAIT_ALU) && AluWait::of(inst).valus() == 0
        {
            self.0.clear();
        } else if inst.writes.intersects(UnitSet::EXEC) {
            for write in &mut self.0 {
                write.switched.get_or_insert(write.age);
            }
        }
    }

    fn merge(&mut self, other: &RecentWrites) -> bool {
        let before = self.0.len();
        self.0.extend_from_slice(&other.0);
        self.0.sort();
        self.0.dedup();
        self.0.len() > before
    }

    /// Unseen code may have written any VGPR, before a write of `exec` or after it.
    fn suspect(&mut self, _code: &Code) {
        let halves = [0, 128].map(|first| Reg::new(Unit(Unit::V0.0 + first), 128));
        self.0 = [0, 1]
            .iter()
            .flat_map(|&age| halves.map(|reg| Write { age, reg, switched: Some(0) }))
            .collect();
    }
}
