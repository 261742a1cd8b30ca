//! What the world outside a function sees of its registers: at calls, at exits and at code that we
//! do not know. The passes preserve this and the verifier checks it; `docs/safety.md` states it.

use rustc_hash::FxHashSet;

use crate::asm::parse_registers;
use crate::cfg::{Flow, Returns};
use crate::isa::{
    Class, Extents, Format, Inst, LabelId, Os, RegFile, RegSet, Registers, Target, Unit, UnitSet,
};
use crate::listing::{Body, Function};
use crate::resources::Headroom;
use crate::{Error, Options};

/// `s32` and `s33`, the stack and frame pointers.
const STACK: UnitSet = UnitSet(3 << 32);
/// What a callee may read of the numbered SGPRs: its arguments, its link and the stack.
const CALLEE_INPUTS: UnitSet = UnitSet::below(34);
/// A caller counts on these only if the function leaves them alone.
const CALLER_SAVED: UnitSet = UnitSet(UnitSet::below(30).0 | UnitSet::VCC.0 | UnitSet::M0.0);
const ALL_BUT_SCC: UnitSet = UnitSet(!UnitSet::SCC.0);

pub struct Contract {
    pub target: Target,
    pub kernel: bool,
    /// The jumps at which only `at_return` is live.
    returns: Returns,
    at_return: UnitSet,
    /// What is live where the text runs out, if the user said.
    live_out: Option<Registers>,
    second_entry: Option<LabelId>,
    /// The registers that a kernel could take at no cost, and whether it may.
    pub headroom: Option<Headroom>,
    pub spends_registers: bool,
    /// It names VGPRs from `accum_offset` on, which are other names of its AGPRs.
    pub aliases_agprs: bool,
}

impl Contract {
    /// The contract of a function, given its code as the compiler wrote it.
    pub fn new(function: &Function, body: &Body, options: &Options) -> Result<Contract, Error> {
        let target = function.target;
        let live_out = match &options.live_out {
            Some(list) => Some(parse_registers(list, target)?),
            None => None,
        };
        // On another OS a function may give back results in SGPRs.
        let has_convention = target.os == Os::Hsa && !function.kernel;
        let returns = if has_convention { Returns::of(&body.insts, target) } else { Returns::None };
        let clobbered = match returns {
            Returns::None => UnitSet::EMPTY,
            _ => Callee::new(&body.insts, returns, target).clobbered(),
        };
        let (declared, named) = (&function.declared, Extents::of(&body.insts, target));
        Ok(Contract {
            headroom: Headroom::of(declared, target, named),
            spends_registers: options.spend_registers,
            aliases_agprs: named.agprs > 0
                && declared.accum_offset.is_some_and(|offset| named.vgprs > offset),
            target,
            kernel: function.kernel,
            returns,
            at_return: ALL_BUT_SCC - clobbered,
            live_out,
            second_entry: body.second_entry,
        })
    }

    /// The labels that nothing in some code names, and that are no way in from elsewhere. If
    /// that code were read by itself, they would start no block.
    pub fn idle_labels<'i>(
        &self,
        insts: impl Iterator<Item = &'i Inst> + Clone,
    ) -> FxHashSet<LabelId> {
        let is_label = |inst: &&Inst| inst.class() == Class::Label;
        let labels = insts.clone().filter(|inst| is_label(inst) && !self.is_barrier(inst));
        let mut idle: FxHashSet<_> = labels.filter_map(|inst| inst.label).collect();
        for named in insts.filter(|inst| !is_label(inst)).filter_map(|inst| inst.label) {
            idle.remove(&named);
        }
        idle
    }

    /// Whether any register at all may be read and written at `inst`.
    pub fn is_barrier(&self, inst: &Inst) -> bool {
        match inst.class() {
            Class::Scalar | Class::Vector => false,
            // The trap handler sees everything, and may come back.
            Class::Trap => true,
            Class::Call => inst.is_private_call(),
            // Firmware may start here, with the registers that the code above would have loaded.
            Class::Label => inst.label == self.second_entry,
            _ => inst.is_barrier(self.target),
        }
    }

    /// The scalar units that must hold the right values at `inst`, whether or not it reads them.
    pub fn observes(&self, inst: &Inst) -> UnitSet {
        match inst.class() {
            Class::Scalar | Class::Vector => UnitSet::EMPTY,
            _ if self.is_barrier(inst) => UnitSet::ALL,
            Class::Effect | Class::Wait => self.target.exec().set(),
            Class::Call => {
                // `m0`, `exec`, `flat_scratch` and the trap handler's registers.
                let special = ALL_BUT_SCC - self.target.sgprs() - UnitSet::VCC;
                (CALLEE_INPUTS | special) - inst.writes
            }
            _ if self.returns.includes(inst) => self.at_return,
            _ if inst.leaves() => ALL_BUT_SCC,
            _ => UnitSet::EMPTY,
        }
    }

    /// The scalar units that `inst` may write or may leave as they are.
    pub fn may_write(&self, inst: &Inst) -> UnitSet {
        match inst.class() {
            Class::Scalar | Class::Vector => UnitSet::EMPTY,
            // A wave starts with the same lanes at either entry.
            Class::Label if self.is_barrier(inst) => UnitSet::ALL - UnitSet::EXEC,
            _ if self.is_barrier(inst) => UnitSet::ALL,
            Class::Call => UnitSet::ALL - STACK - UnitSet::EXEC - inst.writes,
            _ => UnitSet::EMPTY,
        }
    }

    /// Whether every vector register must hold the right value at `inst`. If control comes back,
    /// any may have changed.
    pub fn observes_vectors(&self, inst: &Inst) -> bool {
        inst.class() == Class::Call || inst.leaves() || self.is_barrier(inst)
    }

    /// Whether float arithmetic may give other results after `inst` than before it.
    pub fn may_change_mode(&self, inst: &Inst) -> bool {
        match inst.class() {
            Class::Effect => matches!(inst.op.format, Format::Sop | Format::Sopk | Format::Sopp),
            _ => self.observes_vectors(inst),
        }
    }

    /// Whether it lets some register go at a return that `earlier` does not.
    pub fn asks_less_than(&self, earlier: &Contract) -> bool {
        !self.at_return.covers(earlier.at_return)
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
    /// any SGPR up to its highest, as those are allocated anyway, and a kernel those that it may
    /// spend.
    pub fn writable<'a>(&self, insts: impl Iterator<Item = &'a Inst>) -> UnitSet {
        let mut named = UnitSet::EMPTY;
        let mut written = UnitSet::SCC;
        let mut has_caller = false;
        for inst in insts.filter(|inst| !self.is_barrier(inst)) {
            named |= inst.reads | inst.writes;
            written |= inst.writes;
            has_caller |= !self.kernel && inst.leaves();
        }
        if has_caller {
            return written;
        }
        let count = (named & self.target.sgprs()).last().map_or(0, |highest| highest.0 + 1);
        let count = self.to_spend().map_or(count, |room| room.most_sgprs(count.into()) as u16);
        written | UnitSet::below(count)
    }

    /// The same for VGPRs and AGPRs.
    pub fn writable_vectors<'a>(&self, insts: impl Iterator<Item = &'a Inst> + Clone) -> RegSet {
        if !self.kernel && insts.clone().any(|inst| inst.leaves() && !self.is_barrier(inst)) {
            let written = insts.flat_map(|inst| &inst.operands).filter(|it| it.is_written());
            let regs = written.filter_map(|operand| operand.reg()).filter(|reg| !reg.is_scalar());
            return regs.flat_map(|reg| reg.units()).collect();
        }
        let named = Extents::of(insts, self.target);
        let vgprs = self.to_spend().map_or(named.vgprs, |room| room.most_vgprs(named));
        RegFile::Vector.first(vgprs).chain(RegFile::Accumulator.first(named.agprs)).collect()
    }

    fn to_spend(&self) -> Option<Headroom> {
        if self.spends_registers { self.headroom } else { None }
    }
}

/// A function that returns, looked at for what its callers can rely on.
struct Callee<'a> {
    insts: &'a [Inst],
    flow: Flow,
    returns: Returns,
    target: Target,
}

impl<'a> Callee<'a> {
    fn new(insts: &'a [Inst], returns: Returns, target: Target) -> Callee<'a> {
        Callee { insts, flow: Flow::new(insts), returns, target }
    }

    /// The caller-saved units that it surely changes on some path to a return.
    fn clobbered(&self) -> UnitSet {
        let written = CALLER_SAVED
            & self.at_returns(UnitSet::EMPTY, |inst, written| written | self.must_write(inst));
        // A unit whose entry value is read may have been saved, and put back later.
        let may_be_restored = written & self.live_in();
        let lost: UnitSet = may_be_restored.iter().filter(|&unit| self.loses(unit)).collect();
        (written - may_be_restored) | lost
    }

    fn must_write(&self, inst: &Inst) -> UnitSet {
        if inst.is_barrier(self.target) { UnitSet::EMPTY } else { inst.writes }
    }

    /// The units whose entry values an instruction may read.
    fn live_in(&self) -> UnitSet {
        let mut read = UnitSet::EMPTY;
        self.propagate(UnitSet::ALL, |inst, unwritten| {
            read |= inst.reads & unwritten;
            unwritten - self.must_write(inst)
        });
        read
    }

    /// Whether at some return `unit` holds a value that owes nothing to its entry value.
    fn loses(&self, unit: Unit) -> bool {
        let unrelated = self.at_returns(UnitSet::ALL - UnitSet::of(unit), |inst, unrelated| {
            if unrelated.covers(inst.reads) && !may_reload(inst) {
                unrelated | inst.writes
            } else {
                unrelated - inst.writes
            }
        });
        unrelated.contains(unit)
    }

    /// The union of the sets that [`Callee::propagate`] brings to the returns.
    fn at_returns(&self, at_entry: UnitSet, step: impl Fn(&Inst, UnitSet) -> UnitSet) -> UnitSet {
        let mut found = UnitSet::EMPTY;
        self.propagate(at_entry, |inst, set| {
            if self.returns.includes(inst) {
                found |= set;
            }
            step(inst, set)
        });
        found
    }

    /// Carries a set forward from the entry, uniting it where paths meet. `step` gives the set
    /// after an instruction from the one before it.
    fn propagate(&self, at_entry: UnitSet, mut step: impl FnMut(&Inst, UnitSet) -> UnitSet) {
        let run = |block, set: &mut UnitSet| {
            for inst in &self.insts[self.flow.range(block)] {
                *set = step(inst, *set);
            }
        };
        let unite = |known: &mut UnitSet, arriving: &UnitSet| {
            let grows = !known.covers(*arriving);
            *known |= *arriving;
            grows
        };
        self.flow.solve_forward(at_entry, run, unite);
    }
}

/// Whether it may bring a value back from a vector register or from memory.
fn may_reload(inst: &Inst) -> bool {
    match inst.class() {
        Class::Scalar => false,
        Class::Vector => inst.is_lane_read(),
        _ => true,
    }
}
