//! What the rules need to know of a function as a whole.

use super::{Basis, Hazard};
use crate::isa::{
    Counter, Generation, HardwareField, HardwareRegister, Inst, Target, Traits, Wait,
};

/// What ran just before the first instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// Nothing.
    Launch,
    Call,
    /// Anything: this is a shader part or a fragment.
    Fallthrough,
}

/// Compilers differ on some rules, and on what they suppose of code that they cannot see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleSet {
    /// What current compilers keep, between instructions that are both in sight.
    Agreed,
    /// The most that any source asks for, and the worst of unseen code. Edits are held to this.
    Strict,
}

/// It is fixed by the input, so that the same is asked of the code before and after an edit.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Context {
    pub target: Target,
    pub entry: EntryKind,
    pub rules: RuleSet,
    /// Whether a finding's cure is taken to be in place from there on.
    pub assumes_cures: bool,
    /// The most passes that an MFMA here takes.
    pub longest_mfma: u8,
    /// Which of [`Context::notable`] the function has.
    present: Traits,
    /// By counter, whether some instruction waits on it.
    is_waited_on: [bool; Counter::ALL.len()],
    /// Whether it switches expert scheduling on somewhere.
    sets_expert_mode: bool,
}

impl Context {
    /// `traits` are those of `insts`.
    pub fn new(insts: &[Inst], traits: &[Traits], target: Target, kernel: bool) -> Context {
        // A function that can be called opens with a wait for its caller's loads, and jumps back.
        let opening = traits.iter().find(|traits| !traits.contains(Traits::LABEL));
        let jumps_out = |traits: &Traits| traits.contains(Traits::LEAVES | Traits::ENDS_BLOCK);
        let entry = if kernel {
            EntryKind::Launch
        } else if opening.is_some_and(|traits| traits.contains(Traits::WAIT))
            || traits.iter().any(jumps_out)
        {
            EntryKind::Call
        } else {
            EntryKind::Fallthrough
        };
        let mut context = Context {
            target,
            entry,
            rules: RuleSet::Strict,
            assumes_cures: false,
            longest_mfma: 0,
            present: Traits::empty(),
            is_waited_on: [false; Counter::ALL.len()],
            sets_expert_mode: false,
        };
        context.take_in(insts, traits);
        context
    }

    pub fn for_audit(
        insts: &[Inst],
        traits: &[Traits],
        target: Target,
        entry: EntryKind,
        rules: RuleSet,
    ) -> Context {
        Context { entry, rules, assumes_cures: true, ..Context::new(insts, traits, target, true) }
    }

    pub fn is_strict(&self) -> bool {
        self.rules == RuleSet::Strict
    }

    /// Whether a finding counts under these rules.
    pub fn admits(&self, hazard: &Hazard) -> bool {
        self.is_strict()
            || hazard.basis == Basis::Code && !hazard.is_disputed && hazard.rule.is_agreed()
    }

    /// The traits whose mere presence changes what a rule asks.
    fn notable(&self) -> Traits {
        let matrix = match self.generation() {
            Generation::Gfx908 => Traits::ACC_READ | Traits::ACC_WRITE,
            Generation::Gfx90a => Traits::DOUBLE_MFMA,
            _ => Traits::empty(),
        };
        matrix | Traits::UNKNOWN | Traits::CALL | Traits::WAIT | Traits::LDS_DIRECT
    }

    /// Makes it hold for these instructions too.
    pub fn take_in(&mut self, insts: &[Inst], traits: &[Traits]) {
        let generation = self.generation();
        let notable = self.notable();
        let mut telling = notable | Traits::MFMA;
        if generation >= Generation::Gfx12 {
            telling |= Traits::WAIT_ALU | Traits::SETREG;
        }
        for (inst, &traits) in insts.iter().zip(traits) {
            if !traits.intersects(telling) {
                continue;
            }
            self.present |= traits & notable;
            if traits.contains(Traits::MFMA) {
                self.longest_mfma = self.longest_mfma.max(inst.mfma_passes(generation));
            } else if traits.intersects(Traits::WAIT | Traits::WAIT_ALU) {
                for (counter, _) in Wait::of(inst, generation).counts() {
                    self.is_waited_on[counter as usize] = true;
                }
            } else if traits.contains(Traits::SETREG) {
                self.sets_expert_mode |= expert_mode_after(inst, self.target) == Some(true);
            }
        }
    }

    pub fn generation(&self) -> Generation {
        self.target.generation
    }

    /// Whether some instruction has one of these traits, which must be notable.
    pub fn has(&self, traits: Traits) -> bool {
        self.present.intersects(traits)
    }

    pub fn waits_on(&self, counter: Counter) -> bool {
        self.is_waited_on[counter as usize]
    }

    /// Whether this is a piece of a function that, by its waits, runs in expert scheduling mode.
    pub fn starts_in_expert_mode(&self) -> bool {
        self.is_strict()
            && self.entry == EntryKind::Fallthrough
            && (self.waits_on(Counter::Valu) || self.waits_on(Counter::Source))
    }

    pub fn may_be_in_expert_mode(&self) -> bool {
        self.sets_expert_mode || self.starts_in_expert_mode()
    }
}

/// Whether expert scheduling may be on after an `s_setreg`. `None` if it leaves the mode alone.
pub(super) fn expert_mode_after(setreg: &Inst, target: Target) -> Option<bool> {
    /// The mode is in the two lowest bits of SCHED_MODE, and 0 is the normal one.
    const MODE_BITS: u32 = 3;
    if target.generation < Generation::Gfx12 {
        return None;
    }
    let Some(field) = HardwareField::of(setreg, target) else { return Some(true) };
    if field.register != HardwareRegister::SchedMode || field.mask() & MODE_BITS == 0 {
        return None;
    }
    let value = setreg.operands.last().and_then(|operand| operand.value.bits());
    let clears = field.mask() & MODE_BITS == MODE_BITS
        && value.is_some_and(|bits| bits as u32 & MODE_BITS == 0);
    Some(!clears)
}
