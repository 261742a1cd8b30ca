//! Whether a wave is lost to how registers were allocated, and not to what is live.

use serde::Serialize;

use super::Pressure;
use super::occupancy::Excess;
use crate::listing::{Function, Listing};
use crate::optimize::outcome_of;
use crate::{Error, Options};

/// A kernel that is allocated too many registers for one more wave, and has few enough live.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Slack {
    /// Found by optimizing it, since tuples, alignment and hazards may all be in the way.
    pub closed_by_opt: bool,
}

impl Slack {
    pub(super) fn of(
        listing: &Listing,
        function: &Function,
        pressure: &Pressure,
        options: &Options,
    ) -> Result<Option<Slack>, Error> {
        if !pressure.kernel || !has_few_enough_live(pressure) {
            return Ok(None);
        }
        let waves = outcome_of(listing, function, options)?.waves;
        Ok(Some(Slack { closed_by_opt: waves.is_some_and(|waves| waves.after > waves.before) }))
    }

    pub fn sentence(self) -> &'static str {
        if self.closed_by_opt {
            "few enough registers are live for one more wave, and gcnpeep opt gains it"
        } else {
            "few enough registers are live for one more wave, but gcnpeep opt cannot gain it"
        }
    }
}

fn has_few_enough_live(pressure: &Pressure) -> bool {
    let Some(Excess { sgprs, vgprs, lds_bytes: 0 }) = pressure.occupancy.to_gain_a_wave else {
        return false;
    };
    let larger_file = [&pressure.vgpr, &pressure.agpr].into_iter().max_by_key(|it| it.allocated);
    let vectors = pressure.vgpr_and_agpr.as_ref().or(larger_file).expect("there are two files");
    let needs = [(&pressure.sgpr, sgprs), (vectors, vgprs)];
    needs.iter().all(|&(usage, excess)| excess == 0 || usage.peak + excess <= usage.allocated)
}
