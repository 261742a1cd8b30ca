//! The fields of the waits and of `s_delay_alu`, and what each wait waits for.
//!
//! A field of a wait holds a count, and the wave stalls until the counter is no higher. The
//! highest value of a field therefore waits for nothing.

use super::{Format, Generation, Inst, Opcode, Target, Value};

/// Some bits of the immediate of a SOPP instruction.
#[derive(Clone, Copy, Debug)]
pub struct ImmediateField {
    /// As the assembler spells it.
    pub name: &'static str,
    pub mask: u32,
    /// The names of its values. Empty if it holds a count.
    pub values: &'static [&'static str],
}

/// gfx9 and gfx10 have the two high bits of `vmcnt` apart from the four low ones.
const SPLIT: u32 = 0xc00f;

impl ImmediateField {
    const fn count(name: &'static str, mask: u32) -> ImmediateField {
        ImmediateField { name, mask, values: &[] }
    }

    /// The fields by which this opcode's immediate may be written.
    pub fn all_of(op: &Opcode, target: Target) -> &'static [ImmediateField] {
        match op.name {
            "s_delay_alu" => &DELAY_FIELDS,
            "s_waitcnt_depctr" if target.generation == Generation::Gfx101 => &DEPCTR_FIELDS[..6],
            "s_waitcnt_depctr" => &DEPCTR_FIELDS,
            "s_waitcnt" => waitcnt_fields(target.generation),
            _ => &[],
        }
    }

    pub const fn get(&self, bits: u32) -> u32 {
        let field = (bits & self.mask) >> self.mask.trailing_zeros();
        if self.mask == SPLIT { field & 0xf | field >> 10 } else { field }
    }

    /// `bits` with this field set to `value`.
    pub const fn put(&self, bits: u32, value: u32) -> u32 {
        let field = if self.mask == SPLIT {
            value | value << 10
        } else {
            value << self.mask.trailing_zeros()
        };
        bits & !self.mask | field & self.mask
    }

    pub const fn highest(&self) -> u32 {
        self.get(!0)
    }

    /// Its bits when the text leaves it out: no hint, or a count that is never exceeded.
    pub fn default_bits(&self) -> u32 {
        if self.values.is_empty() { self.mask } else { 0 }
    }
}

const PRODUCERS: &[&str] = &[
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

/// Of `s_delay_alu`: what the next instruction waits for, how far on a second one is, and what
/// that waits for.
pub const DELAY_FIELDS: [ImmediateField; 3] = [
    ImmediateField { name: "instid0", mask: 0xf, values: PRODUCERS },
    ImmediateField { name: "instskip", mask: 0x70, values: SKIPS },
    ImmediateField { name: "instid1", mask: 0x780, values: PRODUCERS },
];

const SA_SDST: ImmediateField = ImmediateField::count("depctr_sa_sdst", 0x1);
const VA_VCC: ImmediateField = ImmediateField::count("depctr_va_vcc", 0x2);
const VM_VSRC: ImmediateField = ImmediateField::count("depctr_vm_vsrc", 0x1c);
const HOLD_CNT: ImmediateField = ImmediateField::count("depctr_hold_cnt", 0x80);
const VA_SSRC: ImmediateField = ImmediateField::count("depctr_va_ssrc", 0x100);
const VA_SDST: ImmediateField = ImmediateField::count("depctr_va_sdst", 0xe00);
const VA_VDST: ImmediateField = ImmediateField::count("depctr_va_vdst", 0xf000);

/// gfx10.1 lacks the last.
const DEPCTR_FIELDS: [ImmediateField; 7] =
    [SA_SDST, VA_VCC, VM_VSRC, VA_SSRC, VA_SDST, VA_VDST, HOLD_CNT];

/// The two counts of `s_wait_loadcnt_dscnt` and `s_wait_storecnt_dscnt`.
const FIRST_OF_TWO: ImmediateField = ImmediateField::count("", 0x3f00);
const DSCNT_OF_TWO: ImmediateField = ImmediateField::count("", 0x3f);

/// `vmcnt`, `expcnt` and `lgkmcnt`.
fn waitcnt_fields(generation: Generation) -> &'static [ImmediateField; 3] {
    const fn fields(vm: u32, exp: u32, lgkm: u32) -> [ImmediateField; 3] {
        [
            ImmediateField::count("vmcnt", vm),
            ImmediateField::count("expcnt", exp),
            ImmediateField::count("lgkmcnt", lgkm),
        ]
    }
    if generation < Generation::Gfx9 {
        &const { fields(0xf, 0x70, 0xf00) }
    } else if generation < Generation::Gfx101 {
        &const { fields(SPLIT, 0x70, 0xf00) }
    } else if generation < Generation::Gfx11 {
        &const { fields(SPLIT, 0x70, 0x3f00) }
    } else {
        &const { fields(0xfc00, 0x7, 0x3f0) }
    }
}

/// The immediate of `s_waitcnt_depctr`, which gfx12 spells `s_wait_alu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AluWait(pub u16);

impl AluWait {
    pub const NONE: AluWait = AluWait(!0);
    /// For the scalar results of SALUs.
    pub const SA_SDST: AluWait = AluWait::NONE.with(SA_SDST, 0);
    /// For VALUs that write `vcc`.
    pub const VA_VCC: AluWait = AluWait::NONE.with(VA_VCC, 0);
    /// For VALUs that write an SGPR.
    pub const VA_SDST: AluWait = AluWait::NONE.with(VA_SDST, 0);
    /// For memory instructions to read their sources.
    pub const VM_VSRC: AluWait = AluWait::NONE.with(VM_VSRC, 0);
    /// For everything that it can wait for.
    pub const ALL: AluWait = AluWait(0);
    /// For all VALUs.
    pub const VA_VDST: AluWait = AluWait::NONE.with(VA_VDST, 0);

    /// What this instruction waits for: nothing unless it is an `s_waitcnt_depctr`.
    pub fn of(inst: &Inst) -> AluWait {
        match inst.immediate() {
            Some(bits) if inst.op.timing.wait == WaitForm::Depctr => AluWait(bits as u16),
            _ => AluWait::NONE,
        }
    }

    /// The wait for one of the two counters that count instructions.
    pub fn for_count(counter: Counter, count: u8) -> Option<AluWait> {
        match counter {
            Counter::Valu => Some(AluWait::NONE.with(VA_VDST, count as u32)),
            Counter::Source => Some(AluWait::NONE.with(VM_VSRC, count as u32)),
            _ => None,
        }
    }

    const fn with(self, field: ImmediateField, count: u32) -> AluWait {
        AluWait(field.put(self.0 as u32, count) as u16)
    }

    /// One wait that does the work of both: the lower count in each field.
    pub const fn and(self, other: AluWait) -> AluWait {
        let mut both = self;
        let mut index = 0;
        while index < DEPCTR_FIELDS.len() {
            let field = DEPCTR_FIELDS[index];
            if field.get(other.0 as u32) < field.get(both.0 as u32) {
                both = both.with(field, field.get(other.0 as u32));
            }
            index += 1;
        }
        both
    }

    /// Whether it waits for at least what `need` does.
    pub fn meets(self, need: AluWait) -> bool {
        self.and(need) == self
    }

    /// Whether it waits for nothing but scalar registers.
    pub fn is_only_scalar(self) -> bool {
        [VM_VSRC, VA_VDST].iter().all(|field| field.get(self.0.into()) == field.highest())
    }
}

/// A count of instructions that have been issued and have not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    /// `vmcnt`; `loadcnt` from gfx12.
    Load,
    /// `vscnt` from gfx10; `storecnt` from gfx12.
    Store,
    /// `samplecnt`, from gfx12.
    Sample,
    /// `bvhcnt`, from gfx12.
    Bvh,
    /// `dscnt`. Before gfx12 this and the next are one counter, `lgkmcnt`.
    Lds,
    /// `kmcnt`.
    Scalar,
    /// `expcnt`.
    Export,
    /// `xcnt`, on gfx1250: addresses that are still to be translated.
    Address,
    /// `va_vdst`.
    Valu,
    /// `vm_vsrc`: memory instructions that have yet to read their sources.
    Source,
}

impl Counter {
    pub const ALL: [Counter; 10] = [
        Counter::Load,
        Counter::Store,
        Counter::Sample,
        Counter::Bvh,
        Counter::Lds,
        Counter::Scalar,
        Counter::Export,
        Counter::Address,
        Counter::Valu,
        Counter::Source,
    ];

    /// The most that it can hold.
    pub fn limit(self, generation: Generation) -> u8 {
        let [vmcnt, expcnt, lgkmcnt] = waitcnt_fields(generation);
        let limit = match self {
            Counter::Load => vmcnt.highest(),
            Counter::Export => expcnt.highest(),
            Counter::Scalar if generation >= Generation::Gfx12 => 31,
            Counter::Lds | Counter::Scalar => lgkmcnt.highest(),
            Counter::Store | Counter::Sample | Counter::Address => 63,
            Counter::Bvh => 7,
            Counter::Valu => VA_VDST.highest(),
            Counter::Source => VM_VSRC.highest(),
        };
        limit as u8
    }
}

/// How an opcode says what it waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WaitForm {
    #[default]
    None,
    /// `s_waitcnt`.
    Waitcnt,
    /// `s_waitcnt_depctr`.
    Depctr,
    /// The whole immediate is the count.
    Single(Counter),
    /// `s_waitcnt_lgkmcnt`.
    Lgkm,
    /// `s_wait_loadcnt_dscnt` and `s_wait_storecnt_dscnt`.
    WithLds(Counter),
    /// `s_wait_idle`.
    Idle,
    /// An interpolation from gfx11 on, whose `wait_exp` is a count.
    Interpolation,
}

/// From gfx12 on, each counter of memory has a wait of its own.
const SINGLE_WAITS: [(&str, Counter); 8] = [
    ("s_wait_loadcnt", Counter::Load),
    ("s_wait_storecnt", Counter::Store),
    ("s_wait_samplecnt", Counter::Sample),
    ("s_wait_bvhcnt", Counter::Bvh),
    ("s_wait_dscnt", Counter::Lds),
    ("s_wait_kmcnt", Counter::Scalar),
    ("s_wait_expcnt", Counter::Export),
    ("s_wait_xcnt", Counter::Address),
];

impl WaitForm {
    pub(super) fn of(name: &str, format: Format) -> WaitForm {
        if let Some(&(_, counter)) = SINGLE_WAITS.iter().find(|wait| wait.0 == name) {
            return WaitForm::Single(counter);
        }
        match name {
            "s_waitcnt" => WaitForm::Waitcnt,
            "s_waitcnt_depctr" => WaitForm::Depctr,
            "s_waitcnt_vmcnt" => WaitForm::Single(Counter::Load),
            "s_waitcnt_vscnt" => WaitForm::Single(Counter::Store),
            "s_waitcnt_expcnt" => WaitForm::Single(Counter::Export),
            "s_waitcnt_lgkmcnt" => WaitForm::Lgkm,
            "s_wait_loadcnt_dscnt" => WaitForm::WithLds(Counter::Load),
            "s_wait_storecnt_dscnt" => WaitForm::WithLds(Counter::Store),
            "s_wait_idle" => WaitForm::Idle,
            _ if format == Format::Interp => WaitForm::Interpolation,
            _ => WaitForm::None,
        }
    }
}

/// For each counter, how many instructions a wait lets run on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wait([Option<u8>; Counter::ALL.len()]);

impl Wait {
    /// The wait for everything.
    pub const ALL: Wait = Wait([Some(0); Counter::ALL.len()]);

    /// What the instruction waits for before it runs.
    pub fn of(inst: &Inst, generation: Generation) -> Wait {
        let mut wait = Wait::default();
        let mut set = |counter: Counter, count: u32| {
            if count < counter.limit(generation).into() {
                wait.0[counter as usize] = Some(count as u8);
            }
        };
        let bits = match &inst.operands[..] {
            // The forms with a register add its value to the count, so only `null` is of use.
            [register, count] if register.value == Value::Null => count.value.bits(),
            [count] => count.value.bits(),
            _ => None,
        };
        match (inst.op.timing.wait, bits.map(|bits| bits as u32)) {
            (WaitForm::Idle, _) => return Wait::ALL,
            (WaitForm::Interpolation, _) if generation >= Generation::Gfx11 => {
                set(Counter::Export, inst.modifier_number("wait_exp").unwrap_or(0));
            }
            (WaitForm::Waitcnt, Some(bits)) => {
                let [vmcnt, expcnt, lgkmcnt] = waitcnt_fields(generation);
                set(Counter::Load, vmcnt.get(bits));
                set(Counter::Export, expcnt.get(bits));
                set(Counter::Lds, lgkmcnt.get(bits));
                set(Counter::Scalar, lgkmcnt.get(bits));
            }
            (WaitForm::Depctr, Some(bits)) => {
                set(Counter::Valu, VA_VDST.get(bits));
                set(Counter::Source, VM_VSRC.get(bits));
            }
            (WaitForm::Single(counter), Some(count)) => set(counter, count),
            (WaitForm::Lgkm, Some(count)) => {
                set(Counter::Lds, count);
                set(Counter::Scalar, count);
            }
            (WaitForm::WithLds(counter), Some(bits)) => {
                set(counter, FIRST_OF_TWO.get(bits));
                set(Counter::Lds, DSCNT_OF_TWO.get(bits));
            }
            _ => {}
        }
        wait
    }

    pub fn for_count(counter: Counter, count: u8) -> Wait {
        let mut wait = Wait::default();
        wait.0[counter as usize] = Some(count);
        wait
    }

    /// One wait that does the work of both.
    pub fn and(mut self, other: Wait) -> Wait {
        for (counter, count) in other.counts() {
            let lower = self.count(counter).map_or(count, |own| own.min(count));
            self.0[counter as usize] = Some(lower);
        }
        self
    }

    /// What is still needed after `given`, if anything is.
    pub fn less(mut self, given: Wait) -> Option<Wait> {
        for (counter, count) in given.counts() {
            self.0[counter as usize].take_if(|need| count <= *need);
        }
        (self != Wait::default()).then_some(self)
    }

    /// The counters on which a caller may leave instructions that own registers.
    pub fn at_callee_entry(generation: Generation) -> Wait {
        use Counter::{Bvh, Export, Lds, Load, Sample, Scalar};
        let counters: &[Counter] = match generation {
            // A store reads its data late.
            Generation::Gfx6 => &[Load, Lds, Scalar, Export],
            Generation::Gfx12 => &[Load, Lds, Scalar, Export, Sample, Bvh],
            _ => &[Load, Lds, Scalar],
        };
        counters.iter().fold(Wait::default(), |all, &counter| all.and(Wait::for_count(counter, 0)))
    }

    /// The instructions that wait for this.
    pub fn insts(self, target: Target) -> Vec<Inst> {
        let generation = target.generation;
        let made = |name: &str, bits: u32| Inst::new(target, name, &[Value::constant(bits.into())]);
        let fields = waitcnt_fields(generation);
        let [vmcnt, expcnt, lgkmcnt] = fields;
        let no_wait: u32 = fields.iter().map(ImmediateField::default_bits).sum();
        let (mut insts, mut waitcnt, mut alu) = (Vec::new(), no_wait, AluWait::NONE);
        for (counter, count) in self.counts() {
            let bits = u32::from(count);
            if let Some(wait) = AluWait::for_count(counter, count) {
                alu = alu.and(wait);
            } else if generation >= Generation::Gfx12 {
                let name = SINGLE_WAITS.iter().find(|wait| wait.1 == counter);
                insts.extend(name.and_then(|(name, _)| made(name, bits)));
            } else if counter == Counter::Store {
                let operands = [Value::Null, Value::constant(bits.into())];
                insts.extend(Inst::new(target, "s_waitcnt_vscnt", &operands));
            } else {
                let field = match counter {
                    Counter::Export => expcnt,
                    Counter::Lds | Counter::Scalar => lgkmcnt,
                    _ => vmcnt,
                };
                waitcnt = field.put(waitcnt, bits.min(field.get(waitcnt)));
            }
        }
        if waitcnt != no_wait {
            insts.extend(made("s_waitcnt", waitcnt));
        }
        if alu != AluWait::NONE {
            insts.extend(Inst::alu_wait(target, alu));
        }
        insts
    }

    /// The counters that it waits on, each with its count.
    pub fn counts(self) -> impl Iterator<Item = (Counter, u8)> {
        Counter::ALL.into_iter().filter_map(move |counter| Some((counter, self.count(counter)?)))
    }

    /// `None` if it does not wait on this counter.
    pub fn count(self, counter: Counter) -> Option<u8> {
        self.0[counter as usize]
    }

    /// Whether it waits until this counter is 0.
    pub fn drains(self, counter: Counter) -> bool {
        self.count(counter) == Some(0)
    }
}

impl Inst {
    /// The most wait states of one `s_nop` that every processor honours.
    pub const LONGEST_NOP: u8 = 8;

    /// The `s_nop` of so many wait states, if one will do.
    pub fn nop(target: Target, wait_states: u8) -> Option<Inst> {
        if !(1..=Inst::LONGEST_NOP).contains(&wait_states) {
            return None;
        }
        Inst::new(target, "s_nop", &[Value::constant(u64::from(wait_states) - 1)])
    }

    pub fn vector_nop(target: Target) -> Option<Inst> {
        Inst::new(target, "v_nop", &[])
    }

    /// `None` before gfx10.
    pub fn alu_wait(target: Target, wait: AluWait) -> Option<Inst> {
        Inst::new(target, "s_waitcnt_depctr", &[Value::constant(wait.0.into())])
    }

    /// Of an `s_nop`. The hardware looks at three bits of its count, and from gfx8 at four.
    pub fn nop_wait_states(&self, generation: Generation) -> u8 {
        let mask = if generation >= Generation::Gfx8 { 15 } else { 7 };
        1 + (self.immediate().unwrap_or(0) & mask) as u8
    }

    /// Of a direct load from LDS: how many VALUs it lets run on.
    pub fn tolerated_valus(&self) -> u8 {
        let most = VA_VDST.highest();
        let stated = self.modifier_number("wait_vdst").or(self.modifier_number("wait_va_vdst"));
        stated.unwrap_or(most).min(most) as u8
    }

    /// Of a direct load from LDS: whether it waits until memory has read its sources.
    pub fn waits_for_sources(&self) -> bool {
        self.modifier_number("wait_vm_vsrc") == Some(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(cpu: &str, name: &str, bits: u32) -> Vec<(Counter, u8)> {
        let target = Target::named(cpu).unwrap();
        let inst = Inst::new(target, name, &[Value::constant(bits.into())]).unwrap();
        Wait::of(&inst, target.generation).counts().collect()
    }

    #[test]
    fn each_generation_lays_its_counts_out_differently() {
        use Counter::*;
        assert_eq!(wait("gfx803", "s_waitcnt", 0x0f73), [(Load, 3)]);
        assert_eq!(wait("gfx900", "s_waitcnt", 0x4f73), [(Load, 19)]);
        assert_eq!(wait("gfx1030", "s_waitcnt", 0xcf7f), [(Lds, 15), (Scalar, 15)]);
        assert_eq!(wait("gfx1100", "s_waitcnt", 0x0ff1), [(Load, 3), (Export, 1)]);
        assert_eq!(wait("gfx1200", "s_wait_storecnt_dscnt", 0x0201), [(Store, 2), (Lds, 1)]);
        assert_eq!(wait("gfx1200", "s_waitcnt_depctr", 0x2f83), [(Valu, 2), (Source, 0)]);
    }

    #[test]
    fn two_waits_in_one_take_the_lower_counts() {
        let valus = |count| AluWait::for_count(Counter::Valu, count).unwrap();
        assert_eq!(valus(2).and(valus(5)), valus(2));
        assert!(valus(2).meets(valus(5)) && !valus(4).meets(valus(3)));
        assert!(AluWait(0xff9e).meets(AluWait::SA_SDST) && AluWait(0xff9e).is_only_scalar());
        assert!(!AluWait::VM_VSRC.is_only_scalar());
    }
}
