//! Revoking a rule: it leaves its cell, and every kept conclusion that was built on it is listed.

use cells_store::Clause;
use serde::Serialize;

use super::{Kept, QUERIES, STATUSES, Status, Subject, Wrote, shelf};
use crate::write::Reading;
use crate::{Caller, Cells, Code, Error, Result, Rights, stored};

/// Query certificates that are read at a time.
const PAGE: usize = 4096;

#[derive(Clone, Debug, Serialize)]
pub struct Revoked {
    /// Every certificate that the rule has had, oldest first.
    pub revoked: Vec<String>,
    pub namespace: String,
    pub rule: String,
    /// Whether the cell still held the rule.
    pub removed: bool,
    pub revision: u64,
    /// The certificates of the queries that exercised it, oldest first.
    pub affected: Vec<String>,
    pub conclusions: Vec<Conclusion>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Conclusion {
    pub id: String,
    pub namespace: String,
    pub goal: String,
    /// The clauses that its proof added, which stay: the first thousand, of `wrote_count`.
    pub wrote: Vec<String>,
    pub wrote_count: usize,
}

impl Cells {
    /// Takes a rule out of service. `expected` is the revision that its cell must be at, if any.
    pub fn revoke(&self, caller: &Caller, id: &str, expected: Option<u64>) -> Result<Revoked> {
        let kept = self.kept(caller, id)?;
        let Subject::Rule { place: Some((predicate, _)), .. } = &kept.subject else {
            return Err(Error::new(
                Code::InvalidArgument,
                "only the certificate of an admitted rule can be revoked",
            )
            .hint("a query's certificate lists those of its rules, under `rules`"));
        };
        let cell = self.cell(caller, kept.text("namespace"))?.expecting(expected);
        cell.require(Rights::Rules)?;
        let committed = cell.transact(|transaction| {
            let lineage = self.lineage(caller, id)?;
            // A rule keeps its certificate when a load or a release moves it.
            let is_it = |rule: &Clause| {
                stored::rule_note(rule).ok().flatten().is_some_and(|note| lineage.contains(&note.certificate))
            };
            let held = transaction.draft.rules_of(predicate)?.into_iter().find(is_it);
            let removed = held.is_some();
            if let Some(rule) = held {
                transaction.draft.remove(predicate, rule.position)?;
                transaction.admit(&Reading::default())?;
            }
            for (index, id) in lineage.iter().enumerate() {
                let status = stored::encode(&(Status::Revoked, lineage.get(index + 1)));
                transaction.draft.batch().put(&shelf(caller, STATUSES), id, status, None);
            }
            Ok((lineage, removed))
        })?;
        let (revoked, removed) = committed.outcome;
        let conclusions = self.conclusions(caller, &revoked)?;
        Ok(Revoked {
            revoked,
            namespace: kept.text("namespace").into(),
            rule: kept.text("rule").into(),
            removed,
            revision: committed.revision,
            affected: conclusions.iter().map(|conclusion| conclusion.id.clone()).collect(),
            conclusions,
        })
    }

    /// A certificate with all that it supersedes and all that supersede it, oldest first.
    fn lineage(&self, caller: &Caller, id: &str) -> Result<Vec<String>> {
        let mut lineage = vec![id.to_string()];
        while let Subject::Rule { supersedes: Some(older), .. } =
            self.kept(caller, &lineage[lineage.len() - 1])?.subject
        {
            lineage.push(older);
        }
        lineage.reverse();
        while let (_, Some(newer)) = self.status(caller, &lineage[lineage.len() - 1])? {
            lineage.push(newer);
        }
        Ok(lineage)
    }

    /// Looks in all the caller's cells, since a proof in one may have consulted another.
    fn conclusions(&self, caller: &Caller, revoked: &[String]) -> Result<Vec<Conclusion>> {
        let (mut conclusions, mut after) = (Vec::new(), None);
        loop {
            let entries = self.store.entries(&shelf(caller, QUERIES), None, after, PAGE)?;
            let Some((last, _)) = entries.last() else { return Ok(conclusions) };
            after = Some(*last);
            for (entry, bytes) in entries {
                let kept: Kept = stored::decode(&bytes)?;
                // Looking at the text first spares most of the parsing.
                if revoked
                    .iter()
                    .any(|rule| kept.jws.claims.contains(rule) && kept.rules(&kept.claims()).contains(rule))
                    && caller.may_read(kept.text("namespace"))?
                {
                    let Wrote { clauses, count } =
                        serde_json::from_str(kept.text("wrote")).unwrap_or_default();
                    conclusions.push(Conclusion {
                        id: format!("query_{entry}"),
                        namespace: kept.text("namespace").into(),
                        goal: kept.text("goal").into(),
                        wrote: clauses,
                        wrote_count: count,
                    });
                }
            }
        }
    }
}
