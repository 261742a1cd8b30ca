//! Vector instructions whose operands are terms, and not yet registers.

use smallvec::{SmallVec, smallvec};

use crate::algebra::{Half, LaneSet, Pair, Term, Terms, compute_in_lane};
use crate::cfg::InstId;
use crate::isa::{LaneOperation, Meaning, Operation, Target};

/// The words of one operand, which must lie in consecutive registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuple {
    pub words: SmallVec<[Term; 2]>,
    /// It has a bit for each lane, and so lies in scalar registers.
    pub is_mask: bool,
}

impl Tuple {
    pub fn data(words: &[Term]) -> Tuple {
        Tuple { words: words.into(), is_mask: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Any instruction that does this.
    Computing(Meaning),
    /// This instruction of the old code, with other registers. Only those are its tuples.
    Like(InstId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VirtualInst {
    pub form: Form,
    pub results: SmallVec<[Tuple; 3]>,
    pub sources: SmallVec<[Tuple; 3]>,
}

impl VirtualInst {
    pub fn made(&self) -> impl Iterator<Item = Term> {
        self.results.iter().flat_map(|tuple| tuple.words.iter().copied())
    }

    pub fn read(&self) -> impl Iterator<Item = Term> {
        self.sources.iter().flat_map(|tuple| tuple.words.iter().copied())
    }

    pub fn does(&self, operation: LaneOperation) -> bool {
        matches!(self.form, Form::Computing(it) if it.operation == Operation::Lanes(operation))
    }
}

/// A source of an instruction that is being made.
#[derive(Clone, Copy)]
pub enum Input {
    Word(Term),
    Pair(Pair),
    /// A value that is 0 or 1, as a mask.
    Bit(Term),
}

/// What such an instruction gives.
pub struct Made {
    pub value: Pair,
    /// 0 if it writes no mask.
    pub carry: Term,
}

/// Makes instructions for one set of active lanes.
pub struct Writer<'w> {
    pub terms: &'w mut Terms,
    pub target: Target,
    pub exec: LaneSet,
    pub written: Vec<VirtualInst>,
}

impl Writer<'_> {
    pub fn mask(&mut self, bit: Term) -> Tuple {
        let halves = Half::all(self.target).iter();
        let words = halves.map(|&half| self.terms.ballot(bit, self.exec, half)).collect();
        Tuple { words, is_mask: true }
    }

    pub fn write(&mut self, meaning: Meaning, inputs: &[Input], writes_mask: bool) -> Made {
        let (mut sources, mut values) = (SmallVec::new(), SmallVec::<[Pair; 3]>::new());
        for &input in inputs {
            let (source, value) = match input {
                Input::Word(word) => (Tuple::data(&[word]), [word, Term::ZERO]),
                Input::Pair(pair) => (Tuple::data(&pair), pair),
                Input::Bit(bit) => (self.mask(bit), [bit, Term::ZERO]),
            };
            sources.push(source);
            values.push(value);
        }
        let (value, carry) = compute_in_lane(self.terms, meaning, &values, writes_mask)
            .expect("only arithmetic is written");
        let mut results = smallvec![Tuple::data(&value[..1 + usize::from(meaning.wide)])];
        results.extend(carry.map(|carry| self.mask(carry)));
        self.written.push(VirtualInst { form: Form::Computing(meaning), results, sources });
        Made { value, carry: carry.unwrap_or(Term::ZERO) }
    }

    /// Makes a bit a word.
    pub fn widen(&mut self, bit: Term) {
        let inputs = [Input::Word(Term::ZERO), Input::Word(Term::ONE), Input::Bit(bit)];
        self.write(Meaning::lanes(LaneOperation::Select), &inputs, false);
    }
}
