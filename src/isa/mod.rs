//! The hardware: targets, registers, opcodes, and what each instruction reads, writes and computes.

mod condition;
mod constant;
mod dual;
mod effects;
mod file;
mod hwreg;
mod inst;
mod kinds;
mod lane;
mod lanewise;
mod legal;
mod meaning;
pub mod mnemonic;
mod names;
mod occupancy;
mod opcode;
mod reg;
mod regset;
mod respell;
mod rewrite;
mod select;
mod slot;
mod table;
mod target;
mod timing;
mod waits;
mod written;

pub use condition::BranchCondition;
pub use constant::Number;
pub use file::{Extents, RegFile};
pub use hwreg::{HardwareField, HardwareRegister};
pub use inst::{Access, Inst, InstData, LabelId, Marks, Mods, Operand, Source, Texts, Type, Value};
pub use lane::{Lane, LaneMove};
pub use lanewise::{Issue, LaneFunction, LaneUse, SourceOrder};
pub use meaning::{LaneOperation, Logic, Meaning, Operation, Relation, Sign};
pub use occupancy::{Limit, Usage};
pub use opcode::{Class, Format, Opcode};
pub use reg::{Reg, Registers, Unit, UnitSet};
pub use regset::RegSet;
pub use slot::{Slot, Takes};
pub use table::{Quirks, Suffix, Table};
pub use target::{Generation, Os, Target};

pub use timing::{Details, ExportTarget, SCRATCH_PAIR, Timing, Traits};
pub use waits::{AluWait, Counter, ImmediateField, Wait, WaitForm};
