//! Keeps a transaction from opening a hazard: pads for one where that pays, and refuses otherwise.

use super::{Change, Cost, Editor, cost};
use crate::cfg::{Code, InstId, Place};
use crate::hazard::{Hazard, Monitor, Padding, Reserved};

impl Editor<'_> {
    pub(super) fn monitor(&self) -> &Monitor {
        let ssa = &self.ssa;
        self.monitor.get_or_init(|| Monitor::new(&ssa.code, ssa.target, ssa.contract.kernel))
    }

    /// The registers that memory instructions own at a place.
    pub fn reserved(&self, place: Place) -> Reserved {
        self.monitor().reserved(&self.ssa.code, place)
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

    /// Whether deleting some padding opens a hazard, and whether it would have in the input.
    /// Padding that an edit added had its cause.
    pub fn has_lost_its_cause(&mut self, padding: &[InstId]) -> bool {
        fn is_needed(code: &mut Code, monitor: &mut Monitor, padding: &[InstId]) -> bool {
            padding.iter().for_each(|&id| code.remove(id));
            let is_needed = !monitor.check(code).is_empty();
            code.roll_back();
            monitor.discard();
            is_needed
        }
        self.monitor();
        let monitor = self.monitor.get_mut().expect("just started");
        if is_needed(&mut self.ssa.code, monitor, padding) {
            return false;
        }
        let (input, contract) = (self.ssa.code.input, self.ssa.contract);
        let given: Vec<_> = padding.iter().copied().filter(|id| id.index() < input.len()).collect();
        given.is_empty() || {
            let (code, monitor) = self.input_monitor.get_or_insert_with(|| {
                let code = Code::new(input);
                let monitor = Monitor::new(&code, contract.target, contract.kernel);
                (code, monitor)
            });
            is_needed(code, monitor, &given)
        }
    }
}
