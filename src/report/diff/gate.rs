//! The changes that fail a build.

use std::fmt;
use std::str::FromStr;

use super::metrics::{self, Metric, Verdict};
use super::{Difference, stat};
use crate::report::pressure::Pressure;

const LOST: &str = "lost";

/// The figures that each word of `--fail-on` tests, but for [`LOST`].
static FIGURES: [(&str, &[Metric]); 8] = [
    ("occupancy", &[metrics::OCCUPANCY]),
    // A spill of a VGPR goes to memory, so no saving in SGPRs makes up for it.
    ("spills", &[metrics::SPILLS, metrics::VGPR_SPILLS]),
    ("scratch", &[metrics::SCRATCH]),
    ("lds", &[metrics::LDS]),
    ("vgprs", &[metrics::VECTOR_TOTAL]),
    ("sgprs", &[metrics::SGPRS]),
    ("instructions", &[metrics::INSTRUCTIONS]),
    ("loops", &[metrics::LOOPS]),
];

/// One item of `--fail-on`.
#[derive(Clone, Copy)]
pub enum Criterion {
    /// A function is only on the first side.
    Lost,
    /// One of the figures is worse by more than so many percent.
    Worse { word: &'static str, metrics: &'static [Metric], tolerance: f64 },
}

impl FromStr for Criterion {
    type Err = String;

    fn from_str(text: &str) -> Result<Criterion, String> {
        let text = text.trim().to_ascii_lowercase();
        if text == LOST {
            return Ok(Criterion::Lost);
        }
        let (word, tolerance) = text.split_once('=').unwrap_or((&text, "0%"));
        let Some(&(word, metrics)) = FIGURES.iter().find(|(known, _)| *known == word) else {
            let words: Vec<_> = FIGURES.iter().map(|&(word, _)| word).collect();
            return Err(format!("give `{LOST}`, or one of {}", words.join(", ")));
        };
        match tolerance.strip_suffix('%').map(str::parse::<f64>) {
            Some(Ok(tolerance)) if tolerance.is_finite() && tolerance >= 0.0 => {
                Ok(Criterion::Worse { word, metrics, tolerance })
            }
            _ => Err(format!("give a percentage, as in {word}=5%")),
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Criterion::Lost => out.write_str(LOST),
            Criterion::Worse { word, .. } => out.write_str(word),
        }
    }
}

impl Criterion {
    /// Whether functions were compared, and none has its figure on both sides.
    pub fn is_blind_to(&self, functions: &[Difference]) -> bool {
        let Criterion::Worse { metrics, .. } = self else { return false };
        let mut compared = functions.iter().filter_map(Difference::both).peekable();
        compared.peek().is_some()
            && compared.all(|(before, after)| metrics[0].delta(before, after).is_none())
    }

    /// Such as `scratch 80 -> 4112`.
    fn regression(&self, before: &Pressure, after: &Pressure) -> Option<String> {
        let Criterion::Worse { metrics, tolerance, .. } = *self else { return None };
        metrics.iter().find_map(|metric| {
            let delta = metric.delta(before, after)?;
            let fails = metric.judge(delta) == Verdict::Hurt && delta.percent().abs() > tolerance;
            fails.then(|| format!("{} {delta}", metric.name))
        })
    }
}

/// A line for each function that fails a criterion or, with `any_regression`, has regressed.
pub fn breaches(
    functions: &[Difference],
    criteria: &[Criterion],
    any_regression: bool,
) -> Vec<String> {
    let place = |it: &Pressure| format!("{}:{}: {}", it.file, it.line, it.demangled);
    let minds_losses = criteria.iter().any(|criterion| matches!(criterion, Criterion::Lost));
    let breach = |function: &Difference| match (&function.before, &function.after) {
        (Some(before), None) if minds_losses => Some(format!("{} is lost", place(before))),
        (Some(before), Some(after)) => {
            let mut worse = indexmap::IndexSet::new();
            if any_regression {
                worse.extend(stat::regressions(before, after));
            }
            worse.extend(criteria.iter().filter_map(|it| it.regression(before, after)));
            let worse = Vec::from_iter(worse);
            (!worse.is_empty()).then(|| format!("{} regressed: {}", place(after), worse.join(", ")))
        }
        _ => None,
    };
    stat::worst_first(functions).into_iter().filter_map(breach).collect()
}
