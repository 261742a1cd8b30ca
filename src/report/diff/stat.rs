//! The change in each function's figures, and in all of them together.

use std::cmp::Ordering;
use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::metrics::{Delta, METRICS, Metric, MetricRole, Verdict};
use super::{Change, Difference};
use crate::report::pressure::Pressure;

/// The metrics whose value changed.
pub fn changes<'a>(
    before: &'a Pressure,
    after: &'a Pressure,
) -> impl Iterator<Item = (&'static Metric, Delta)> + 'a {
    METRICS.iter().filter_map(|metric| {
        Some((metric, metric.delta(before, after).filter(|it| it.amount() != 0)?))
    })
}

/// `VGPRs 9 -> 27` for each count of registers or spills that rose, and for an occupancy that fell.
pub fn regressions(before: &Pressure, after: &Pressure) -> Vec<String> {
    let worse = changes(before, after).filter(|(metric, delta)| {
        matches!(metric.role, MetricRole::Registers | MetricRole::Occupancy)
            && metric.judge(*delta) == Verdict::Hurt
    });
    worse.map(|(metric, delta)| format!("{} {delta}", metric.name)).collect()
}

pub fn resources_agree(before: &Pressure, after: &Pressure) -> bool {
    changes(before, after).all(|(metric, _)| metric.role == MetricRole::Size)
}

/// The change that matters most.
fn weightiest(before: &Pressure, after: &Pressure) -> Option<(&'static Metric, Delta)> {
    changes(before, after).min_by_key(|(metric, _)| metric.rank())
}

/// Those that were hurt, by the figure that matters most and then by how much; those that were
/// not; and those that were helped, the most at the end.
pub fn worst_first(functions: &[Difference]) -> Vec<&Difference> {
    let mut sorted: Vec<_> = functions.iter().map(|it| (Harm::of(it), it)).collect();
    sorted.sort_by(|(one, _), (other, _)| other.partial_cmp(one).unwrap_or(Ordering::Equal));
    sorted.into_iter().map(|(_, function)| function).collect()
}

/// How badly a function was hurt. Both parts are negative if it was helped.
#[derive(Default, PartialEq, PartialOrd)]
struct Harm {
    /// That of the weightiest figure that changed.
    weight: i32,
    /// By how much it did.
    percent: f64,
}

impl Harm {
    fn of(function: &Difference) -> Harm {
        let change = function.both().and_then(|(before, after)| weightiest(before, after));
        let Some((metric, delta)) = change else { return Harm::default() };
        let (weight, percent) = ((METRICS.len() - metric.rank()) as i32, delta.percent().abs());
        if metric.judge(delta) == Verdict::Hurt {
            Harm { weight, percent }
        } else {
            Harm { weight: -weight, percent: -percent }
        }
    }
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
    /// By the change that matters most.
    pub(crate) fn verdict(&self) -> Verdict {
        let change = self.both().and_then(|(before, after)| weightiest(before, after));
        change.map_or(Verdict::Neither, |(metric, delta)| metric.judge(delta))
    }

    /// `None` unless both sides have the function, and the figure.
    pub(crate) fn delta(&self, metric: &Metric) -> Option<Delta> {
        self.both().and_then(|(before, after)| metric.delta(before, after))
    }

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
        Totals {
            paired: count(&|it| it.both().is_some()),
            affected: count(&Difference::is_affected),
            renames_only: count(&|it| it.change == Change::RenamesOnly),
            helped: count(&|it| it.verdict() == Verdict::Helped),
            hurt: count(&|it| it.verdict() == Verdict::Hurt),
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
        for (count, what) in others {
            if count > 0 {
                write!(out, "; {count} {what}")?;
            }
        }
        Ok(())
    }
}

impl Total {
    fn of(metric: &Metric, functions: &[Difference]) -> Total {
        let mut total = Total::default();
        for function in functions {
            let Some(delta) = function.delta(metric) else { continue };
            total.all.add(delta);
            if function.is_affected() {
                total.affected.add(delta);
            }
            total.helped += usize::from(metric.judge(delta) == Verdict::Helped);
            total.hurt += usize::from(metric.judge(delta) == Verdict::Hurt);
        }
        total
    }
}
