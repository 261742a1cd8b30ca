//! Keeps a transaction from opening a hazard: pads for one where that pays, and refuses otherwise.

use super::{Change, Cost, Editor, cost};
use crate::cfg::{Code, InstId, Place};
use crate::hazard::{Hazard, Monitor, Padding, Reserved};
use crate::isa::{Class, Marks};

impl Editor<'_> {
    pub(super) fn monitor(&self) -> &Monitor {
        let ssa = &self.ssa;
        self.monitor.get_or_init(|| Monitor::new(&ssa.code, ssa.target, ssa.contract.kernel))
    }

    /// The registers that memory instructions own at a place.
    pub fn reserved(&self, place: Place) -> Reserved {
        self.monitor().reserved(&self.ssa.code, place)
    }

    /// The hazards that some changes would open. They are not made.
    pub fn hazards_of(&mut self, changes: Vec<Change>) -> Option<Vec<Hazard>> {
        self.monitor();
        let is_edited = self.edit_code(changes).is_some();
        let monitor = self.monitor.get_mut()?;
        let hazards = is_edited.then(|| monitor.check(&self.ssa.code));
        self.ssa.code.roll_back();
        monitor.discard();
        hazards
    }

    /// Pads the pending edits until they open no hazard. `None` if that cannot be done, or would
    /// leave them no instruction saved: an edit that only trades one for padding is no gain.
    pub(super) fn cure_hazards(&mut self) -> Option<()> {
        loop {
            let found = self.monitor.get_mut()?.check(&self.ssa.code);
            // One wait often ends several hazards, so the first is cured and the rest asked again.
            let position = |it: &&Hazard| it.then.map(|id| self.ssa.code.position(id));
            let Some(hazard) = found.iter().min_by_key(position) else { return Some(()) };
            match hazard.padding(&self.ssa.code, self.ssa.target)? {
                Padding::Strengthen(id, stronger) => self.replace(id, stronger),
                Padding::Insert(place, _) if !self.may_insert(place) => return None,
                Padding::Insert(place, padding) => self.insert(place, padding, 0)?,
            }
            if cost::saving(&self.ssa, Cost::default())?.instructions < 1 {
                return None;
            }
        }
    }

    /// Pads for the rare hazard that only a scan of the whole function shows. One that stays is
    /// the verifier's to find.
    pub(super) fn settle_hazards(&mut self) {
        let Some(monitor) = self.monitor.get_mut() else { return };
        for hazard in monitor.settle(&self.ssa.code) {
            let change = match hazard.padding(&self.ssa.code, self.ssa.target) {
                Some(Padding::Strengthen(id, stronger)) => Change::Replace(id, stronger),
                Some(Padding::Insert(place, padding)) => Change::Insert(place, padding),
                None => continue,
            };
            self.apply_within(vec![change], self.savings);
        }
    }

    /// Whether it is padding that waits for nothing but registers, and that an edit may touch.
    pub fn is_plain_padding(&self, id: InstId) -> bool {
        let inst = self.ssa.inst(id);
        inst.class() == Class::Padding
            && !inst.marks.contains(Marks::FROZEN)
            && (inst.nop_states().is_some() || inst.waits_only_for_scalar_results())
    }

    /// Whether deleting some padding would open a hazard.
    pub fn is_needed(&mut self, padding: &[InstId]) -> bool {
        self.monitor();
        let monitor = self.monitor.get_mut().expect("just started");
        opens_a_hazard(&mut self.ssa.code, monitor, padding)
    }

    /// Whether it would have in the input. Padding for which no rule gives a reason must stay: its
    /// author may know something that we do not. Padding that an edit added had its cause.
    pub fn had_a_known_cause(&mut self, padding: &[InstId]) -> bool {
        let (input, contract, code) = (self.original, self.ssa.contract, &self.ssa.code);
        let old = padding.iter().filter(|id| id.index() < code.input.len());
        let mut given: Vec<_> = old.map(|&id| InstId::new(code.inst(id).origin as usize)).collect();
        given.retain(|id| input[id.index()].class() == Class::Padding);
        given.dedup();
        given.is_empty() || {
            let (code, monitor) = self.input_monitor.get_or_insert_with(|| {
                let code = Code::new(input);
                let monitor = Monitor::new(&code, contract.target, contract.kernel);
                (code, monitor)
            });
            opens_a_hazard(code, monitor, &given)
        }
    }
}

fn opens_a_hazard(code: &mut Code, monitor: &mut Monitor, deleted: &[InstId]) -> bool {
    deleted.iter().for_each(|&id| code.remove(id));
    let opens_one = !monitor.check(code).is_empty();
    code.roll_back();
    monitor.discard();
    opens_one
}
