//! The answers that a change gains and loses.

use std::time::{Duration, Instant};

use cells_syntax::{Syntax, Term};
use cells_worker::End;
use foldhash::HashSet;

use super::trial::{Side, Trial};
use crate::{Code, Diff, Error, Query, Result, stored};

pub struct Flips {
    pub variables: Vec<String>,
    pub diff: Diff,
    /// How many answers there are before the change, and after.
    pub answers: [usize; 2],
    pub syntax: Syntax,
    /// What the proof after the change took, with the loading of its clauses.
    pub time: Duration,
}

impl Trial<'_> {
    pub fn flips(&mut self, goal: &str) -> Result<Flips> {
        let syntax = stored::syntax(self.after.settings())?;
        let mut answers = |side| {
            let (plan, done) = self.prove(side, Query::new(goal), &syntax)?;
            if done.end != End::Exhausted {
                return Err(Error::new(
                    Code::InvalidArgument,
                    format!("{goal} has too many answers to compare"),
                ));
            }
            Ok((plan.variables(), done.rows))
        };
        let start = Instant::now();
        let (after, time) = (answers(Side::After), start.elapsed());
        // What only one side defines has no answers on the other.
        let is_unknown = |error: &Error| error.code == Code::UnknownPredicate;
        let (variables, before, after) = match (answers(Side::Before), after) {
            (Ok((variables, before)), Ok((_, after))) => (variables, before, after),
            (Err(error), Ok((variables, after))) if is_unknown(&error) => (variables, Vec::new(), after),
            (Ok((variables, before)), Err(error)) if is_unknown(&error) => (variables, before, Vec::new()),
            (_, Err(error)) | (Err(error), _) => return Err(error),
        };
        let (answers, diff) = ([before.len(), after.len()], Diff::between(&before, &after));
        Ok(Flips { variables, diff, answers, syntax, time })
    }
}

impl Diff {
    pub(crate) fn between(before: &[Term], after: &[Term]) -> Self {
        let only = |these: &[Term], those: &[Term]| {
            let mut seen: HashSet<&Term> = those.iter().collect();
            these.iter().filter(|row| seen.insert(row)).cloned().collect()
        };
        Self { gained: only(after, before), lost: only(before, after) }
    }
}
