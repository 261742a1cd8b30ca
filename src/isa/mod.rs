//! The hardware: targets, registers, opcodes, and what each instruction reads, writes and computes.

mod flow;
mod inst;
mod meaning;
mod names;
mod occupancy;
mod opcode;
mod reg;
mod target;

pub use flow::{BlockId, Flow};
pub use inst::{Access, Inst, LabelId, Marks, Mods, Operand, Source, Type, Value};
pub use meaning::{LaneOperation, Logic, Meaning, Operation, Relation, Sign};
pub use occupancy::{Limit, Usage};
pub use opcode::{Class, Format, Opcode};
pub use reg::{Reg, Registers, Unit, UnitSet};
pub use target::{Generation, Os, Target};
