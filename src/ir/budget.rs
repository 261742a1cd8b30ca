//! A limit on work, which keeps the time that a function takes in step with its size.

use std::cell::Cell;

/// A number of steps, each about one look at a block, a use or a term.
pub struct Budget {
    left: Cell<usize>,
}

impl Budget {
    pub fn new(steps: usize) -> Budget {
        Budget { left: Cell::new(steps) }
    }

    /// Takes some steps from it, and says whether any are left.
    pub fn spend(&self, steps: usize) -> bool {
        self.left.set(self.left.get().saturating_sub(steps));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}
