//! New code whose values have no registers yet.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::algebra::{Term, Terms};
use crate::isa::{Inst, LaneOperation, Meaning, Operation, Reg, Target, Unit, Value};

/// The register of each word that goes into a sum.
pub type Homes = FxHashMap<Term, Unit>;

/// The sort of register that a value needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Scalar,
    ScalarPair,
    Vector,
    /// The carries of a vector add.
    Mask,
}

impl Storage {
    pub fn units(self, target: Target) -> u8 {
        match self {
            Storage::Scalar | Storage::Vector => 1,
            Storage::ScalarPair => 2,
            Storage::Mask => target.mask_units(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VirtualId(pub usize);

pub struct Virtual {
    pub storage: Storage,
    /// Where it is, if it is an input.
    pub home: Option<Reg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Virtual(VirtualId),
    Constant(u64),
}

type Arguments = SmallVec<[Argument; 3]>;
pub type Virtuals = SmallVec<[VirtualId; 2]>;

#[derive(Clone, Copy)]
pub enum Action {
    Compute(Meaning),
    /// Brings a word that all active lanes agree on to the scalar unit.
    ReadFirstLane,
}

pub struct Step {
    pub action: Action,
    pub results: Virtuals,
    pub arguments: Arguments,
}

/// One word of the result of a step.
#[derive(Clone, Copy)]
pub struct Part {
    pub whole: VirtualId,
    pub index: usize,
}

pub struct Program {
    target: Target,
    pub virtuals: Vec<Virtual>,
    pub steps: Vec<Step>,
    /// For each column of the sum that is wanted, its word.
    pub words: Vec<Option<Part>>,
    inputs: FxHashMap<Reg, VirtualId>,
    /// The last scalar that had to be copied to a vector register, and the copy.
    last_copy: Option<(Argument, Argument)>,
}

impl Program {
    pub fn new(target: Target) -> Program {
        Program {
            target,
            virtuals: Vec::new(),
            steps: Vec::new(),
            words: Vec::new(),
            inputs: FxHashMap::default(),
            last_copy: None,
        }
    }

    /// A word that is constant or has a home.
    pub fn word_input(&mut self, terms: &Terms, homes: &Homes, word: Term) -> Option<Argument> {
        if let Some(bits) = terms.bits(word) {
            return Some(Argument::Constant(bits.into()));
        }
        let unit = *homes.get(&word)?;
        let storage = if unit.is_scalar() { Storage::Scalar } else { Storage::Vector };
        Some(self.input(Reg::single(unit), storage))
    }

    pub fn input(&mut self, reg: Reg, storage: Storage) -> Argument {
        let virtuals = &mut self.virtuals;
        Argument::Virtual(*self.inputs.entry(reg).or_insert_with(|| {
            virtuals.push(Virtual { storage, home: Some(reg) });
            VirtualId(virtuals.len() - 1)
        }))
    }

    /// Adds a step, and gives its results.
    pub fn push(
        &mut self,
        meaning: Meaning,
        results: &[Storage],
        arguments: &[Argument],
    ) -> Virtuals {
        self.push_action(Action::Compute(meaning), results, arguments)
    }

    pub fn push_first_lane(&mut self, from: VirtualId) -> Virtuals {
        self.push_action(Action::ReadFirstLane, &[Storage::Scalar], &[Argument::Virtual(from)])
    }

    fn push_action(
        &mut self,
        action: Action,
        results: &[Storage],
        arguments: &[Argument],
    ) -> Virtuals {
        let first = self.virtuals.len();
        self.virtuals.extend(results.iter().map(|&storage| Virtual { storage, home: None }));
        let results: Virtuals = (first..self.virtuals.len()).map(VirtualId).collect();
        self.steps.push(Step { action, results: results.clone(), arguments: arguments.into() });
        results
    }

    pub fn push_copy(&mut self, storage: Storage, from: Argument) -> VirtualId {
        let meaning = match storage {
            Storage::Vector => Meaning::lanes(LaneOperation::Move),
            _ => Meaning::narrow(Operation::Move),
        };
        self.push(meaning, &[storage], &[from])[0]
    }

    /// Adds a vector step of two sources or more, with the first two in the order that encodes
    /// shorter. Where there is no room for a scalar source, that is copied to a vector register.
    pub fn push_in_lanes(
        &mut self,
        operation: LaneOperation,
        results: &[Storage],
        arguments: &[Argument],
    ) -> Option<Virtuals> {
        let mut arguments: Arguments = arguments.into();
        loop {
            let mut swapped = arguments.clone();
            swapped.swap(0, 1);
            let forms = [(Some(operation), &arguments), (operation.swapped(), &swapped)];
            let sized = forms.into_iter().filter_map(|(operation, arguments)| {
                let meaning = Meaning::lanes(operation?);
                Some((self.example(meaning, results, arguments)?.size, meaning, arguments))
            });
            if let Some((_, meaning, arguments)) = sized.min_by_key(|&(size, ..)| size) {
                return Some(self.push(meaning, results, arguments));
            }
            let scalar =
                (0..2).rfind(|&index| self.storage(arguments[index]) != Storage::Vector)?;
            arguments[scalar] = self.in_vector_register(arguments[scalar]);
        }
    }

    fn in_vector_register(&mut self, scalar: Argument) -> Argument {
        if let Some((source, copy)) = self.last_copy
            && source == scalar
        {
            return copy;
        }
        let copy = Argument::Virtual(self.push_copy(Storage::Vector, scalar));
        self.last_copy = Some((scalar, copy));
        copy
    }

    fn storage(&self, argument: Argument) -> Storage {
        match argument {
            Argument::Virtual(id) => self.virtuals[id.0].storage,
            Argument::Constant(_) => Storage::Scalar,
        }
    }

    /// The instruction with some registers of the right sorts, if there is such an instruction.
    fn example(
        &self,
        meaning: Meaning,
        results: &[Storage],
        arguments: &[Argument],
    ) -> Option<Inst> {
        let register = |index: usize, storage: Storage| match storage {
            Storage::Vector => Value::Reg(Reg::single(Unit::V0)),
            Storage::Mask => Value::Reg(self.target.vcc()),
            Storage::Scalar | Storage::ScalarPair => Value::Reg(Reg::single(Unit(index as u16))),
        };
        let mut values: SmallVec<[Value; 5]> = results.iter().map(|&it| register(0, it)).collect();
        values.extend(arguments.iter().enumerate().map(|(index, &argument)| match argument {
            Argument::Constant(bits) => Value::constant(bits),
            Argument::Virtual(_) => register(index, self.storage(argument)),
        }));
        Inst::computing(self.target, meaning, &values)
    }
}
