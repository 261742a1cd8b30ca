//! What the world outside a function sees of its registers: at calls, at exits and at code that we
//! do not know. The passes preserve this and the verifier checks it; `docs/safety.md` states it.

use crate::isa::{
    Class, Flow, Format, Inst, LabelId, Os, Reg, Registers, Target, Unit, UnitSet, Value,
};
use crate::syntax::{Body, Function, parse_registers};
use crate::{Error, Options};

const RETURN_ADDRESS: Reg = Reg::new(Unit(30), 2);
/// `s32` and `s33`, the stack and frame pointers.
const STACK: UnitSet = UnitSet(3 << 32);
/// A caller counts on these only if the function leaves them alone.
const SCRATCH: UnitSet = UnitSet(UnitSet::below(30).0 | UnitSet::VCC.0 | UnitSet::M0.0);
const ALL_BUT_SCC: UnitSet = UnitSet(!UnitSet::SCC.0);

pub struct Contract {
    pub target: Target,
    pub kernel: bool,
    /// What is live at `s_setpc_b64 s[30:31]`.
    at_return: UnitSet,
    /// What is live where the text runs out, if the user said.
    live_out: Option<Registers>,
    second_entry: Option<LabelId>,
}

impl Contract {
    /// The contract of a function, given its code as the compiler wrote it.
    pub fn new(function: &Function, body: &Body, options: &Options) -> Result<Contract, Error> {
        let target = function.target;
        let live_out =
            options.live_out.as_deref().map(|list| parse_registers(list, target)).transpose()?;
        let may_return =
            target.os == Os::Hsa && !function.kernel && body.insts.iter().any(is_return);
        let flow = may_return
            .then(|| Flow::new(&body.insts))
            .filter(|flow| keeps_return_address(&body.insts, flow));
        let at_return =
            ALL_BUT_SCC - flow.map_or(UnitSet::EMPTY, |flow| changed_at_return(&body.insts, &flow));
        Ok(Contract {
            target,
            kernel: function.kernel,
            at_return,
            live_out,
            second_entry: body.second_entry,
        })
    }

    /// Whether it may read and write any register at all.
    pub fn is_barrier(&self, inst: &Inst) -> bool {
        match inst.class() {
            Class::Unknown | Class::Trap => true,
            Class::Effect => inst.op.format == Format::Sop && inst.op.name.starts_with("s_movrel"),
            // Firmware may start here, with the registers that the code above would have loaded.
            Class::Label => inst.label == self.second_entry,
            _ => false,
        }
    }

    /// The scalar units that must hold the right values at `inst`, whether or not it reads them.
    pub fn observes(&self, inst: &Inst) -> UnitSet {
        match inst.class() {
            Class::Scalar | Class::Vector => UnitSet::EMPTY,
            _ if self.is_barrier(inst) => UnitSet::ALL,
            Class::Effect | Class::Wait => self.target.exec().set(),
            Class::Call => {
                (UnitSet::below(34) | (ALL_BUT_SCC - self.target.sgprs() - UnitSet::VCC))
                    - inst.writes
            }
            _ if is_return(inst) => self.at_return,
            _ if leaves(inst) => ALL_BUT_SCC,
            _ => UnitSet::EMPTY,
        }
    }

    /// The scalar units that `inst` may write or may leave as they are.
    pub fn may_write(&self, inst: &Inst) -> UnitSet {
        match inst.class() {
            Class::Scalar | Class::Vector => UnitSet::EMPTY,
            Class::Call => UnitSet::ALL - STACK - UnitSet::EXEC - inst.writes,
            Class::Label if self.is_barrier(inst) => UnitSet::ALL - UnitSet::EXEC,
            _ if self.is_barrier(inst) => UnitSet::ALL,
            _ => UnitSet::EMPTY,
        }
    }

    /// Whether every vector register must hold the right value at `inst`. If control comes back,
    /// any may have changed.
    pub fn observes_vectors(&self, inst: &Inst) -> bool {
        inst.class() == Class::Call || leaves(inst) || self.is_barrier(inst)
    }

    /// The scalar units that are live where the text runs out.
    pub fn at_end(&self) -> UnitSet {
        self.live_out.as_ref().map_or(ALL_BUT_SCC, |list| list.scalar)
    }

    pub fn is_vector_live_at_end(&self, unit: Unit) -> bool {
        self.live_out.as_ref().is_none_or(|list| list.vector.contains(&unit))
    }

    /// The scalar units that code in the place of `insts` may write.
    ///
    /// A caller may rely on any register that its callee happens not to write. Other code may use
    /// any SGPR up to its highest, as those are allocated anyway.
    pub fn writable<'a>(&self, insts: impl Iterator<Item = &'a Inst>) -> UnitSet {
        let (mut named, mut written, mut has_caller) = (UnitSet::EMPTY, UnitSet::SCC, false);
        for inst in insts.filter(|inst| !self.is_barrier(inst)) {
            named |= inst.reads | inst.writes;
            written |= inst.writes;
            has_caller |= leaves(inst);
        }
        match (named & self.target.sgprs()).last() {
            Some(highest) if self.kernel || !has_caller => written | UnitSet::below(highest.0 + 1),
            _ => written,
        }
    }
}

/// Whether control may go from here to another function for good.
pub fn leaves(inst: &Inst) -> bool {
    matches!(inst.class(), Class::Branch | Class::CondBranch | Class::Jump) && inst.label.is_none()
}

fn is_return(inst: &Inst) -> bool {
    inst.class() == Class::Jump
        && inst.label.is_none()
        && inst.op.name == "s_setpc_b64"
        && inst.operands[0].value == Value::Reg(RETURN_ADDRESS)
}

/// Whether every return finds in `s[30:31]` what it held at the entry, or what was put away in a
/// vector register. Otherwise a jump through it may be a tail call.
fn keeps_return_address(insts: &[Inst], flow: &Flow) -> bool {
    let mut keeps = true;
    flow.propagate(insts, UnitSet::EMPTY, |inst, replaced| {
        keeps &= !(is_return(inst) && replaced.intersects(RETURN_ADDRESS.set()));
        match inst.writes & RETURN_ADDRESS.set() {
            UnitSet::EMPTY => replaced,
            restored if inst.op.name == "v_readlane_b32" => replaced - restored,
            written => replaced | written,
        }
    });
    keeps
}

/// The scratch units that surely differ from their entry values at some return, on some path.
///
/// One whose entry value is read may have been saved and put back. It counts as changed only if
/// what it holds at a return owes nothing to that value.
fn changed_at_return(insts: &[Inst], flow: &Flow) -> UnitSet {
    let at_returns = |at_entry: UnitSet, step: &mut dyn FnMut(&Inst, UnitSet) -> UnitSet| {
        let mut found = UnitSet::EMPTY;
        flow.propagate(insts, at_entry, |inst, set| {
            found |= if is_return(inst) { set } else { UnitSet::EMPTY };
            step(inst, set)
        });
        found
    };
    let sure =
        |inst: &Inst| if inst.class() == Class::Unknown { UnitSet::EMPTY } else { inst.writes };
    let mut saved = UnitSet::EMPTY;
    at_returns(UnitSet::ALL, &mut |inst, untouched| {
        saved |= inst.reads & untouched;
        untouched - sure(inst)
    });
    let written = at_returns(UnitSet::EMPTY, &mut |inst, written| written | sure(inst)) & SCRATCH;
    let is_lost = |&unit: &Unit| {
        let mut step = |inst: &Inst, unrelated: UnitSet| match inst.writes {
            UnitSet::EMPTY => unrelated,
            writes if unrelated.covers(inst.reads) && !may_reload(inst) => unrelated | writes,
            writes => unrelated - writes,
        };
        at_returns(UnitSet::ALL - UnitSet::of(unit), &mut step).contains(unit)
    };
    (written - saved) | (written & saved).iter().filter(is_lost).collect()
}

/// Whether it may bring a value back from a vector register or from memory.
fn may_reload(inst: &Inst) -> bool {
    match inst.class() {
        Class::Scalar => false,
        Class::Vector => inst.op.name.starts_with("v_read"),
        _ => true,
    }
}
