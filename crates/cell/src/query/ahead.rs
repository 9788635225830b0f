//! Reading ahead for a long run of pages.
//!
//! A page runs its query again and passes over the earlier answers, so many pages would take quadratic time.
//! A late page therefore finds as many answers again as it passes over, and keeps them for the next ones.

use std::collections::BTreeSet;

use cells_store::Draft;
use cells_worker::{Done, End, Report};

use super::{Cursor, Plan, Proof};
use crate::threads::lock;
use crate::workers::Lease;
use crate::{Limits, Result};

/// Passing over fewer answers than this costs little.
const LATE: u64 = 4096;

/// The most bytes that are kept for one cell.
const MOST_KEPT: usize = 64 << 20;

pub struct Ahead {
    /// Names the query, and says where the answers start.
    cursor: Cursor,
    /// None if the query printed, wrote, asked its host, or ended badly: then each page runs by itself.
    found: Option<(Done, BTreeSet<String>)>,
}

/// Gives the page that `plan` asks for, as [`Proof::run`] would.
pub fn page(
    proof: &mut Proof,
    lease: &mut Lease<'_>,
    draft: &mut Draft,
    plan: &Plan,
    cursor: &Cursor,
) -> Result<Done> {
    if plan.skip < LATE.max(plan.take.saturating_mul(2)) {
        return proof.run(lease, draft, plan);
    }
    let kept = &lease.cell().slot.ahead;
    let old = lock(kept).take().filter(|ahead| ahead.cursor.is_of_same_run(cursor));
    let ahead = match old {
        Some(ahead) if ahead.found.is_none() || ahead.slice(plan).is_some() => ahead,
        _ => Ahead { cursor: cursor.clone(), found: read_ahead(proof, lease, draft, plan) },
    };
    let page = ahead.slice(plan);
    proof.rules.extend(ahead.found.iter().filter(|_| page.is_some()).flat_map(|(_, rules)| rules.clone()));
    *lock(kept) = Some(ahead);
    page.map_or_else(|| proof.run(lease, draft, plan), Ok)
}

fn read_ahead(
    proof: &Proof,
    lease: &mut Lease<'_>,
    draft: &mut Draft,
    plan: &Plan,
) -> Option<(Done, BTreeSet<String>)> {
    let limits = Limits { time: proof.limits().time / 2, ..*proof.limits() };
    let (mut trial, mut plan) = (Proof::sealed(proof.inputs(), limits), plan.clone());
    plan.take = plan.skip.min(1 << 18).max(plan.take + 1);
    let done = trial.run(lease, draft, &plan).ok()?;
    let size: usize = done.rows.iter().map(|row| row.bytes().len()).sum();
    let is_quiet = done.output.is_empty() && (done.report.writes.is_empty() || !plan.setup.is_empty());
    (is_quiet && size <= MOST_KEPT).then_some((done, trial.rules))
}

impl Ahead {
    /// The page, if it is here, and it is known whether an answer follows it.
    fn slice(&self, plan: &Plan) -> Option<Done> {
        let (done, _) = self.found.as_ref()?;
        let rest = done.rows.get(usize::try_from(plan.skip.checked_sub(self.cursor.skip)?).ok()?..)?;
        let (rows, end) = match rest.split_at_checked(plan.take as usize) {
            Some((rows, [_, ..])) => (rows, End::Enough { effect_next: false }),
            _ if done.end == End::Exhausted => (rest, End::Exhausted),
            _ => return None,
        };
        let report = Report { tabled: done.report.tabled.clone(), ..Report::default() };
        Some(Done { rows: rows.to_vec(), end, output: String::new(), report })
    }
}
