//! What an agent wants to know first: the words that a cell uses, or all that it holds about one entity.

use std::collections::BTreeMap;

use cells_syntax::{Indicator, Term};
use serde::Serialize;

use super::schema::{Described, Keys, described};
use super::sites::mentions;
use super::vocabulary::{KINDS, Vocabulary};
use super::{each_row, predicates, row_text, time_text};
use crate::{Cell, Committed, Result, stored};

#[derive(Clone, Debug, Default)]
pub struct Overview {
    pub described: BTreeMap<Indicator, Described>,
    /// For each kind of typed fact, its names with how many facts have each, commonest first.
    pub vocabulary: BTreeMap<&'static str, Vec<(String, u64)>>,
    /// The attributes, metrics and relations that have one value.
    pub single_valued: Vec<String>,
}

/// A stored clause, and how it is held.
#[derive(Clone, Debug, Serialize)]
pub struct Held {
    pub clause: String,
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
}

impl Cell<'_> {
    pub fn overview(&self) -> Result<Overview> {
        let draft = self.view()?.draft();
        let plain = |term: &Term| term.as_ref().as_atom().map_or_else(|| term.to_string(), String::from);
        let mut overview = Overview { described: described(&draft)?, ..Overview::default() };
        overview.single_valued = Keys::of(&draft)?.names.iter().map(plain).collect();
        overview.single_valued.sort();
        let vocabulary = Vocabulary::of(&self.cells.store, draft.view())?;
        for ((kind, _), counts) in KINDS.into_iter().zip(&vocabulary.counts) {
            let mut names: Vec<(String, u64)> =
                counts.iter().map(|(name, count)| (plain(name), *count)).collect();
            names.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
            overview.vocabulary.extend((!names.is_empty()).then_some((kind, names)));
        }
        Ok(overview)
    }

    /// Every stored clause that names an entity, at a revision or now.
    pub fn about(&self, entity: &Term, revision: Option<u64>) -> Result<Committed<Vec<Held>>> {
        let head = self.view()?;
        let draft = head.at(revision.unwrap_or(head.revision()))?.draft();
        let (syntax, mut outcome) = (stored::syntax(draft.settings())?, Vec::new());
        for predicate in predicates(&draft) {
            each_row(&draft, &predicate, |row| {
                if !mentions(row.term, entity.as_ref()).is_empty() {
                    let ends: Option<Vec<_>> = row.held.sources.iter().map(|source| source.expires).collect();
                    outcome.push(Held {
                        clause: row_text(row, &syntax),
                        sources: row.held.sources.iter().map(|source| source.name.clone()).collect(),
                        expires: ends.into_iter().flatten().max().map(time_text),
                    });
                }
                Ok(())
            })?;
        }
        Ok(Committed { outcome, revision: draft.view().revision() })
    }
}
