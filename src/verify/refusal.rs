//! Why a proof failed.

/// A function that could not be proved equivalent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// Its name.
    pub function: String,
    /// True if a difference was found, false if there is only no proof.
    pub differs: bool,
    /// Where it shows in the first listing.
    pub line_before: u32,
    /// Where it shows in the second.
    pub line_after: u32,
    /// What shows there.
    pub message: String,
    /// The proof stopped at a limit on its work, which says nothing against the function.
    pub(crate) out_of_budget: bool,
}

impl Refusal {
    pub(crate) fn difference(lines: [u32; 2], message: impl Into<String>) -> Refusal {
        let [line_before, line_after] = lines;
        Refusal {
            function: String::new(),
            differs: true,
            line_before,
            line_after,
            message: message.into(),
            out_of_budget: false,
        }
    }

    pub(super) fn doubt(lines: [u32; 2], message: impl Into<String>) -> Refusal {
        Refusal { differs: false, ..Refusal::difference(lines, message) }
    }

    pub(super) fn out_of_budget(lines: [u32; 2], purpose: &str) -> Refusal {
        let message = format!("the proof ran out of its budget for {purpose}");
        Refusal { out_of_budget: true, ..Refusal::doubt(lines, message) }
    }

    pub(crate) fn of(self, function: &str) -> Refusal {
        Refusal { function: function.to_owned(), ..self }
    }
}
