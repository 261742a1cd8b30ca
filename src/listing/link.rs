//! Ties branches to labels, and keeps only the labels that code goes to.

use rustc_hash::FxHashMap;

use super::Body;
use super::body::Draft;
use super::cut::Obstacle;
use super::dialect::input_line;
use super::vocabulary::LabelKey;
use crate::asm::lexer::quoted;
use crate::isa::{Class, Inst, LabelId};

/// Labels by their key, as indices into [`Draft::labels`].
pub type Labels<'t> = FxHashMap<LabelKey<'t>, usize>;

/// A branch, and the instruction that it lands on, by their indices.
pub type Edge = (usize, usize);

impl Draft<'_> {
    /// `code_end` is how many instructions come before any trailing padding.
    pub fn link(mut self, code_end: usize, input_lines: &[u32]) -> Body {
        let labels: Labels =
            self.labels.iter().enumerate().map(|(index, label)| (label.key, index)).collect();
        if labels.len() < self.labels.len() {
            self.refuse(self.function.first_line, "a label in it is defined twice");
        }
        let mut edges = self.freeze_addresses(&labels);
        self.follow_mentions(&labels, code_end, &mut edges);
        if !self.numeric_branches.is_empty() {
            let offsets = self.offsets();
            for &(branch, distance) in &self.numeric_branches {
                let goal = (offsets[branch] + 4).checked_add_signed(isize::from(distance) * 4);
                edges.extend(
                    goal.and_then(|goal| landing(&offsets, goal)).map(|landing| (branch, landing)),
                );
            }
        }
        // Of several labels at the second entry, it takes one that code goes to.
        let second_entry = self.freeze_opening().map(|entry| {
            let here = entry
                ..entry
                    + self.insts[entry..]
                        .iter()
                        .take_while(|inst| inst.class() == Class::Label)
                        .count();
            edges
                .iter()
                .map(|edge| edge.1)
                .filter(|landing| here.contains(landing))
                .min()
                .unwrap_or(here.end)
        });

        let mut landings: Vec<usize> =
            edges.iter().map(|edge| edge.1).chain(second_entry).collect();
        landings.sort_unstable();
        landings.dedup();
        let id =
            |landing: usize| LabelId(landings.partition_point(|&other| other < landing) as u32);
        for &(branch, landing) in &edges {
            self.insts[branch].label = Some(id(landing));
        }
        let name =
            |&landing: &usize| match self.labels.binary_search_by_key(&landing, |label| label.at) {
                Ok(index) => self.labels[index].key.0.to_owned(),
                Err(_) => format!("(place {})", id(landing).0),
            };
        let labels = landings.iter().map(name).collect();
        let all_labels = self.labels.iter().map(|label| label.key.0.to_owned()).collect();
        let second_entry = second_entry.map(id);
        self.keep(&landings, code_end);
        if !input_lines.is_empty() {
            self.insts.iter_mut().for_each(|inst| inst.line = input_line(input_lines, inst.line));
        }
        let unsupported = self.obstacle.as_ref().map(|obstacle| match obstacle {
            Obstacle::Macros => format!(
                "it uses macros or symbolic registers: expand them with \
                 `llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={} FILE`",
                self.function.target.name
            ),
            Obstacle::At { line, reason } => {
                format!("line {}: {reason}", input_line(input_lines, *line))
            }
        });
        Body {
            insts: self.insts,
            labels,
            unsupported,
            is_unexpanded: self.obstacle == Some(Obstacle::Macros),
            second_entry,
            all_labels,
            places: self.places,
            statements: Default::default(),
        }
    }

    fn follow_mentions(&mut self, labels: &Labels, code_end: usize, edges: &mut Vec<Edge>) {
        let code_start =
            self.insts.iter().position(|inst| inst.class() != Class::Label).unwrap_or(0);
        for mention in std::mem::take(&mut self.mentions) {
            let name = || quoted(mention.key.0);
            let line = self.insts[mention.user].line;
            let Some(label) = labels.get(&mention.key).map(|&index| &self.labels[index]) else {
                if mention.key.0 == "." {
                    self.refuse(line, "an instruction in it uses its own address");
                }
                continue;
            };
            let (at, asm) = (label.at, label.asm);
            let is_branch =
                matches!(self.insts[mention.user].class(), Class::Branch | Class::CondBranch);
            if mention.is_target && is_branch {
                edges.push((mention.user, at));
            }
            match asm {
                Some(asm) if asm == mention.user => {}
                Some(_) => self.refuse(
                    line,
                    format!("its label {} is in inline assembly and is used outside", name()),
                ),
                None if mention.is_target && is_branch => {}
                None if mention.is_target => self.refuse(
                    line,
                    format!("inline assembly or unknown code branches to {}", name()),
                ),
                None if (code_start..code_end).contains(&at) => {
                    self.refuse(line, format!("its label {} has its address taken", name()))
                }
                None => {}
            }
        }
    }

    /// The offset in bytes of each instruction, and then of the end.
    pub fn offsets(&self) -> Vec<usize> {
        let mut alignments = self.alignments.iter().peekable();
        let sizes = self.insts.iter().map(|inst| usize::from(inst.size)).chain([0]);
        let mut next = 0_usize;
        let place = |(index, size)| {
            while let Some((_, boundary)) = alignments.next_if(|(at, _)| *at == index) {
                next = next.next_multiple_of(*boundary);
            }
            next += size;
            next - size
        };
        sizes.enumerate().map(place).collect()
    }

    /// Leaves a label at each landing and nowhere else, and drops padding that nothing reaches.
    fn keep(&mut self, landings: &[usize], code_end: usize) {
        let is_label =
            |index: usize| self.insts.get(index).is_some_and(|inst| inst.class() == Class::Label);
        let end = if landings.last().is_some_and(|&last| last >= code_end) {
            self.insts.len()
        } else {
            code_end
        };
        let mut kept: Vec<bool> =
            (0..self.insts.len()).map(|index| index < end && !is_label(index)).collect();
        let (present, missing): (Vec<usize>, Vec<usize>) =
            landings.iter().partition(|&&landing| is_label(landing));
        present.iter().for_each(|&landing| kept[landing] = true);

        let unnamed = |&at: &usize| {
            let line = self.insts.get(at).or(self.insts.last()).map_or(0, |inst| inst.line);
            let start = self.places.get(at).map_or(self.text.len() as u32, |place| place.start);
            (Inst { line, ..Inst::label(LabelId(0)) }, start..start)
        };
        let (insts, places): (Vec<_>, Vec<_>) = missing.iter().map(unnamed).unzip();
        rearrange(&mut self.insts, &kept, &missing, insts);
        rearrange(&mut self.places, &kept, &missing, places);

        let mut ids = (0..).map(LabelId);
        for (origin, inst) in self.insts.iter_mut().enumerate() {
            inst.origin = origin as u32;
            if inst.class() == Class::Label {
                inst.label = ids.next();
            }
        }
    }
}

/// The first instruction at an offset.
pub fn landing(offsets: &[usize], goal: usize) -> Option<usize> {
    let index = offsets.partition_point(|&offset| offset < goal);
    (offsets.get(index) == Some(&goal)).then_some(index)
}

/// Keeps the items that are `kept`, and puts each of `added` before the item of its index in `at`.
fn rearrange<T>(items: &mut Vec<T>, kept: &[bool], at: &[usize], added: Vec<T>) {
    if added.is_empty() {
        let mut kept = kept.iter();
        return items.retain(|_| kept.next() == Some(&true));
    }
    let mut added = at.iter().zip(added).peekable();
    for (index, item) in std::mem::take(items).into_iter().enumerate() {
        items.extend(added.next_if(|(at, _)| **at == index).map(|(_, item)| item));
        items.extend(kept[index].then_some(item));
    }
    items.extend(added.map(|(_, item)| item));
}
