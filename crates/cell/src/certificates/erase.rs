//! What certificates quote, for erasure to find.

use cells_store::Draft;

use super::{ADMISSIONS, Kept};
use crate::{Cell, Result, stored};

pub enum Quoted {
    /// The goal of a query, and what it wrote.
    Query(String),
    /// Certificates of rules, which [`Cell::unquote_rules`] deals with.
    Rules,
}

/// What a stored record quotes, if it is one of certificates.
pub fn quoted(record: &[u8]) -> Option<Quoted> {
    let is_real = |kept: &Kept| kept.jws.header.starts_with(r#"{"alg""#);
    match stored::decode::<Kept>(record).ok().filter(is_real) {
        Some(kept) => Some(Quoted::Query(kept.quotes())),
        None => {
            stored::decode::<Vec<Kept>>(record).ok()?.first().filter(|it| is_real(it)).map(|_| Quoted::Rules)
        }
    }
}

impl Cell<'_> {
    /// Takes the text out of the certificates of some rules. What was signed stays, and still verifies.
    pub(crate) fn unquote_rules(&self, draft: &mut Draft, is_doomed: impl Fn(&str) -> bool) -> Result<()> {
        let shelf = self.shelf(ADMISSIONS);
        for record in self.cells.store.list(&shelf, Some(draft.view()))? {
            let (mut bundle, mut is_changed) = (stored::decode::<Vec<Kept>>(&record.value)?, false);
            for kept in bundle.iter_mut().filter(|kept| is_doomed(kept.text("rule"))) {
                kept.content.retain(|(name, _)| name == "namespace");
                is_changed = true;
            }
            if is_changed {
                draft.batch().put(&shelf, &record.key, stored::encode(&bundle), None);
            }
        }
        Ok(())
    }
}
