//! Ties branches to labels, and keeps only the labels that code goes to.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cut::SkipReason;
use super::dialect::input_line;
use super::labels::LabelKey;
use super::parsed::ParsedStatements;
use super::{Body, Function};
use crate::asm::text::quoted;
use crate::isa::{Class, Inst, LabelId};

/// A function as it is parsed: every label is an instruction, and no branch knows its target.
/// Instructions are named by their indices.
pub struct UnlinkedBody<'t> {
    pub text: &'t str,
    pub function: &'t Function,
    pub insts: Vec<Inst>,
    /// Where each instruction lies in the text.
    pub places: Vec<Range<u32>>,
    /// How many instructions there are before any trailing padding.
    pub code_end: usize,
    pub labels: Vec<LabelDefinition<'t>>,
    /// In the order of their users.
    pub mentions: Vec<Mention<'t>>,
    pub numeric_branches: Vec<NumericBranch>,
    pub alignments: Vec<Alignment>,
    pub skip_reason: Option<SkipReason>,
}

pub struct LabelDefinition<'t> {
    pub key: LabelKey<'t>,
    /// Its `Label` instruction.
    pub at: usize,
    /// The inline assembly that holds it.
    pub asm: Option<usize>,
}

/// An instruction's use of a word that may be a label.
pub struct Mention<'t> {
    pub key: LabelKey<'t>,
    pub user: usize,
    /// It is all that a branch goes to.
    pub is_target: bool,
}

pub struct NumericBranch {
    pub at: usize,
    /// From the next instruction.
    pub dwords: i16,
}

/// Instruction `at` starts at a multiple of so many bytes.
pub struct Alignment {
    pub at: usize,
    pub bytes: usize,
}

#[derive(Clone, Copy)]
pub struct BranchEdge {
    pub branch: usize,
    pub landing: usize,
}

/// Labels by their key, as indices into [`UnlinkedBody::labels`].
pub type Labels<'t> = FxHashMap<LabelKey<'t>, usize>;

impl<'t> UnlinkedBody<'t> {
    pub fn new(function: &'t Function, text: &'t str, capacity: usize) -> UnlinkedBody<'t> {
        UnlinkedBody {
            text,
            function,
            insts: Vec::with_capacity(capacity),
            places: Vec::with_capacity(capacity),
            code_end: 0,
            labels: Vec::new(),
            mentions: Vec::new(),
            numeric_branches: Vec::new(),
            alignments: Vec::new(),
            skip_reason: function.skip_reason.clone(),
        }
    }

    /// Has the function stay as it is. The first reason is the one that is given.
    pub fn refuse(&mut self, line: u32, reason: impl Into<String>) {
        self.skip_reason.get_or_insert_with(|| SkipReason::At { line, reason: reason.into() });
    }

    pub fn source(&self, at: usize) -> &str {
        let place = &self.places[at];
        &self.text[place.start as usize..place.end as usize]
    }

    /// `input_lines` turns lines of the plain text into those of the input. The labels in `kept`,
    /// which are indices, stay whether or not code goes to them.
    pub fn link(
        mut self,
        input_lines: &[u32],
        statements: ParsedStatements,
        kept: &[usize],
    ) -> Body {
        let labels: Labels =
            self.labels.iter().enumerate().map(|(index, label)| (label.key, index)).collect();
        if labels.len() < self.labels.len() {
            self.refuse(self.function.first_line, "a label in it is defined twice");
        }
        let mut edges = self.freeze_addresses(&labels);
        self.follow_mentions(&labels, &mut edges);
        self.follow_numbers(&mut edges);
        let second_entry = self.freeze_opening().map(|entry| self.shared_landing(entry, &edges));

        // A label's id is its place among the landings.
        let mut landings: Vec<usize> =
            edges.iter().map(|edge| edge.landing).chain(second_entry).collect();
        landings.extend(kept.iter().filter_map(|&index| Some(self.labels.get(index)?.at)));
        landings.sort_unstable();
        landings.dedup();
        let is_landing = |&index: &usize| landings.binary_search(&self.labels[index].at).is_ok();
        let kept_labels = (0..self.labels.len()).filter(is_landing).collect();
        let id = |landing| LabelId(landings.partition_point(|&other| other < landing) as u32);
        for edge in &edges {
            self.insts[edge.branch].label = Some(id(edge.landing));
        }
        let name = |&landing: &usize| match self.label_at(landing) {
            Some(label) => label.key.name.to_owned(),
            None => format!("(place {})", id(landing).0),
        };
        let names = landings.iter().map(name).collect();
        self.keep_only(&landings);

        if !input_lines.is_empty() {
            self.insts.iter_mut().for_each(|inst| inst.line = input_line(input_lines, inst.line));
        }
        let explain = |reason: &SkipReason| reason.explain(self.function.target, input_lines);
        Body {
            labels: names,
            unsupported: self.skip_reason.as_ref().map(explain),
            is_unexpanded: self.skip_reason == Some(SkipReason::Macros),
            second_entry: second_entry.map(id),
            all_labels: self.labels.iter().map(|label| label.key.name.to_owned()).collect(),
            kept_labels,
            insts: self.insts,
            places: self.places,
            statements,
        }
    }

    fn label_at(&self, at: usize) -> Option<&LabelDefinition<'t>> {
        let index = self.labels.binary_search_by_key(&at, |label| label.at).ok()?;
        Some(&self.labels[index])
    }

    /// Adds the branches to labels, and refuses any other way into the middle of the code.
    fn follow_mentions(&mut self, labels: &Labels, edges: &mut Vec<BranchEdge>) {
        let code_start =
            self.insts.iter().position(|inst| inst.class() != Class::Label).unwrap_or(0);
        for Mention { key, user, is_target } in std::mem::take(&mut self.mentions) {
            let line = self.insts[user].line;
            let Some(&index) = labels.get(&key) else {
                if key.name == "." {
                    self.refuse(line, "an instruction in it uses its own address");
                }
                continue;
            };
            let LabelDefinition { at, asm, .. } = self.labels[index];
            let is_known_branch =
                is_target && matches!(self.insts[user].class(), Class::Branch | Class::CondBranch);
            if is_known_branch {
                edges.push(BranchEdge { branch: user, landing: at });
            }
            let name = || quoted(key.name);
            let reason = match asm {
                Some(asm) if asm == user => continue,
                Some(_) => {
                    format!("its label {} is in inline assembly and is used outside", name())
                }
                None if is_known_branch => continue,
                None if is_target => {
                    format!("inline assembly or unknown code branches to {}", name())
                }
                // The address of its start or its end stays what it is.
                None if !(code_start..self.code_end).contains(&at) => continue,
                None => format!("its label {} has its address taken", name()),
            };
            self.refuse(line, reason);
        }
    }

    /// Adds the branches to a number. The function is not rewritten, but reports follow them.
    fn follow_numbers(&self, edges: &mut Vec<BranchEdge>) {
        if self.numeric_branches.is_empty() {
            return;
        }
        let offsets = self.offsets();
        for &NumericBranch { at, dwords } in &self.numeric_branches {
            let goal = (offsets[at] + 4).checked_add_signed(isize::from(dwords) * 4);
            if let Some(landing) = goal.and_then(|goal| instruction_at(&offsets, goal)) {
                edges.push(BranchEdge { branch: at, landing });
            }
        }
    }

    /// Of the labels from `at` on, the first that a branch goes to, or else the code after them.
    fn shared_landing(&self, at: usize, edges: &[BranchEdge]) -> usize {
        let labels = self.insts[at..].iter().take_while(|inst| inst.class() == Class::Label);
        let here = at..at + labels.count();
        let landings = edges.iter().map(|edge| edge.landing);
        landings.filter(|landing| here.contains(landing)).min().unwrap_or(here.end)
    }

    /// The offset in bytes of each instruction, and then of the end.
    pub fn offsets(&self) -> Vec<usize> {
        let mut alignments = self.alignments.iter().peekable();
        let mut offsets = Vec::with_capacity(self.insts.len() + 1);
        let mut next = 0_usize;
        for at in 0..=self.insts.len() {
            while let Some(alignment) = alignments.next_if(|alignment| alignment.at == at) {
                next = next.next_multiple_of(alignment.bytes);
            }
            offsets.push(next);
            next += self.insts.get(at).map_or(0, |inst| usize::from(inst.size));
        }
        offsets
    }

    /// Leaves a label at each landing and nowhere else, drops padding that nothing reaches, and
    /// numbers what is left.
    fn keep_only(&mut self, landings: &[usize]) {
        let reaches_padding = landings.last().is_some_and(|&last| last >= self.code_end);
        if !reaches_padding {
            self.insts.truncate(self.code_end);
            self.places.truncate(self.code_end);
        }
        let landings = self.label_bare_landings(landings);
        let (mut kept, mut labels) = (0, 0);
        for at in 0..self.insts.len() {
            if self.insts[at].class() == Class::Label {
                if landings.get(labels) != Some(&at) {
                    continue;
                }
                self.insts[at].label = Some(LabelId(labels as u32));
                labels += 1;
            }
            self.insts[at].origin = kept as u32;
            self.insts.swap(kept, at);
            self.places.swap(kept, at);
            kept += 1;
        }
        self.insts.truncate(kept);
        self.places.truncate(kept);
    }

    /// Puts in a label with no text wherever a number or the second entry lands on none. Gives the
    /// new index of each landing.
    fn label_bare_landings(&mut self, landings: &[usize]) -> Vec<usize> {
        let is_bare = |at: usize| self.label_at(at).is_none();
        if !landings.iter().any(|&at| is_bare(at)) {
            return landings.to_vec();
        }
        let (mut insts, mut places, mut moved) = (Vec::new(), Vec::new(), Vec::new());
        for at in 0..=self.insts.len() {
            if landings.get(moved.len()) == Some(&at) {
                moved.push(insts.len());
                if is_bare(at) {
                    let line = self.insts.get(at).or(self.insts.last()).map_or(0, |inst| inst.line);
                    let start = self.places.get(at).map_or(self.text.len() as u32, |it| it.start);
                    insts.push(Inst { line, ..Inst::label(LabelId(0)) });
                    places.push(start..start);
                }
            }
            insts.extend(self.insts.get(at).cloned());
            places.extend(self.places.get(at).cloned());
        }
        (self.insts, self.places) = (insts, places);
        moved
    }
}

/// The first instruction at an offset.
pub fn instruction_at(offsets: &[usize], goal: usize) -> Option<usize> {
    let index = offsets.partition_point(|&offset| offset < goal);
    (offsets.get(index) == Some(&goal)).then_some(index)
}
