//! The change in each function's figures, and in all of them together.

use std::cmp::Ordering;
use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Change, Difference};
use crate::report::pressure::Pressure;

/// One figure of a function.
pub struct Metric {
    /// In JSON.
    pub key: &'static str,
    pub name: &'static str,
    /// `None` where the listing does not say.
    value: fn(&Pressure) -> Option<usize>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Less is better.
    Size,
    /// Less is better, and more is a regression.
    Resource,
    /// Less is a regression.
    Occupancy,
}

const fn metric(
    key: &'static str,
    name: &'static str,
    role: Role,
    value: fn(&Pressure) -> Option<usize>,
) -> Metric {
    Metric { key, name, value, role }
}

pub const METRICS: [Metric; 9] = [
    metric("instructions", "instructions", Role::Size, |it| Some(it.size.instructions)),
    metric("scalar_alu", "scalar ALU", Role::Size, |it| Some(it.size.scalar_alu)),
    metric("scalar_moves", "scalar moves", Role::Size, |it| Some(it.size.scalar_moves)),
    metric("bytes", "bytes", Role::Size, |it| Some(it.size.bytes)),
    metric("sgprs", "SGPRs", Role::Resource, |it| Some(it.sgpr.allocated as usize)),
    metric("vgprs", "VGPRs", Role::Resource, |it| Some(it.vgpr.allocated as usize)),
    metric("agprs", "AGPRs", Role::Resource, |it| Some(it.agpr.allocated as usize)),
    metric("spills", "spills", Role::Resource, |it| Some(it.spills.registers()? as usize)),
    metric("occupancy", "occupancy", Role::Occupancy, |it| Some(it.occupancy.waves as usize)),
];

/// The keys of the metrics in the order in which they decide whether a function was helped.
const WEIGHTIEST_FIRST: [&str; 7] =
    ["occupancy", "spills", "vgprs", "agprs", "instructions", "sgprs", "bytes"];

/// A figure before and after.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Delta {
    pub before: usize,
    pub after: usize,
}

impl Delta {
    pub fn amount(self) -> i64 {
        self.after as i64 - self.before as i64
    }

    fn add(&mut self, other: Delta) {
        self.before += other.before;
        self.after += other.after;
    }

    /// `-2 (-1.25%)`, or nothing.
    pub fn change(self) -> String {
        match (self.amount(), self.before) {
            (0, _) => String::new(),
            (amount, 0) => format!("{amount:+}"),
            (amount, before) => {
                format!("{amount:+} ({:+.2}%)", 100.0 * amount as f64 / before as f64)
            }
        }
    }
}

impl fmt::Display for Delta {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.before == self.after {
            write!(out, "{}", self.after)
        } else {
            write!(out, "{} -> {}", self.before, self.after)
        }
    }
}

impl Metric {
    pub fn value(&self, function: &Pressure) -> Option<usize> {
        (self.value)(function)
    }

    pub fn delta(&self, before: &Pressure, after: &Pressure) -> Option<Delta> {
        Some(Delta { before: self.value(before)?, after: self.value(after)? })
    }

    /// `Greater` for the better.
    pub fn judge(&self, delta: Delta) -> Ordering {
        if self.role == Role::Occupancy {
            delta.after.cmp(&delta.before)
        } else {
            delta.before.cmp(&delta.after)
        }
    }
}

/// The metrics whose value changed.
pub fn changes<'a>(
    before: &'a Pressure,
    after: &'a Pressure,
) -> impl Iterator<Item = (&'static Metric, Delta)> + 'a {
    METRICS.iter().filter_map(|metric| {
        Some((metric, metric.delta(before, after).filter(|it| it.amount() != 0)?))
    })
}

/// `VGPRs 9 -> 27` for each resource that got worse.
pub fn regressions(before: &Pressure, after: &Pressure) -> Vec<String> {
    let worse = changes(before, after)
        .filter(|(metric, delta)| metric.role != Role::Size && metric.judge(*delta).is_lt());
    worse.map(|(metric, delta)| format!("{} {delta}", metric.name)).collect()
}

pub fn resources_agree(before: &Pressure, after: &Pressure) -> bool {
    changes(before, after).all(|(metric, _)| metric.role == Role::Size)
}

/// `Greater` if the function was helped, and `Less` if it was hurt.
pub fn verdict(before: &Pressure, after: &Pressure) -> Ordering {
    let weight = |metric: &Metric| {
        WEIGHTIEST_FIRST.iter().position(|&key| key == metric.key).unwrap_or(usize::MAX)
    };
    let weightiest = changes(before, after).min_by_key(|(metric, _)| weight(metric));
    weightiest.map_or(Ordering::Equal, |(metric, delta)| metric.judge(delta))
}

/// Over the functions that both sides have, but for `added` and `lost`.
#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub paired: usize,
    /// Those whose code or figures changed.
    pub affected: usize,
    pub renames_only: usize,
    pub helped: usize,
    pub hurt: usize,
    pub regressed: usize,
    pub added: usize,
    pub lost: usize,
    /// In the order of [`METRICS`].
    pub metrics: IndexMap<&'static str, Total>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Total {
    pub all: Delta,
    pub affected: Delta,
    pub helped: usize,
    pub hurt: usize,
}

impl Difference {
    pub(crate) fn is_affected(&self) -> bool {
        self.both().is_some_and(|(before, after)| {
            self.change == Change::Changed || changes(before, after).next().is_some()
        })
    }
}

impl Totals {
    pub fn of(functions: &[Difference]) -> Totals {
        let count =
            |wanted: &dyn Fn(&Difference) -> bool| functions.iter().filter(|it| wanted(it)).count();
        let judged = |wanted| {
            count(&|it| it.both().is_some_and(|(before, after)| verdict(before, after) == wanted))
        };
        Totals {
            paired: count(&|it| it.both().is_some()),
            affected: count(&Difference::is_affected),
            renames_only: count(&|it| it.change == Change::RenamesOnly),
            helped: judged(Ordering::Greater),
            hurt: judged(Ordering::Less),
            regressed: count(&|it| it.regressed),
            added: count(&|it| it.change == Change::Added),
            lost: count(&|it| it.change == Change::Lost),
            metrics: METRICS
                .iter()
                .map(|metric| (metric.key, Total::of(metric, functions)))
                .collect(),
        }
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Totals { paired, affected, helped, hurt, .. } = self;
        let paired = crate::report::counted(*paired, "function");
        write!(out, "{paired} compared: {affected} affected, {helped} helped, {hurt} hurt")?;
        let others =
            [(self.renames_only, "with renames only"), (self.added, "added"), (self.lost, "lost")];
        others
            .iter()
            .filter(|it| it.0 > 0)
            .try_for_each(|(count, what)| write!(out, "; {count} {what}"))
    }
}

impl Total {
    fn of(metric: &Metric, functions: &[Difference]) -> Total {
        let mut total = Total::default();
        for function in functions {
            let Some(delta) =
                function.both().and_then(|(before, after)| metric.delta(before, after))
            else {
                continue;
            };
            total.all.add(delta);
            if function.is_affected() {
                total.affected.add(delta);
            }
            total.helped += usize::from(metric.judge(delta).is_gt());
            total.hurt += usize::from(metric.judge(delta).is_lt());
        }
        total
    }
}
