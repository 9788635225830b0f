//! Declarations that change answers, `table` and `volatile`, go with their source if only one made them.

use cells_syntax::{Indicator, Properties};

use super::Transaction;
use crate::stored::PredicateNote;

impl Transaction<'_> {
    pub(super) fn declare(&mut self, predicate: &Indicator, properties: &Properties, source: &str) {
        let changes_answers = |properties: &Properties| properties.table.is_some() || properties.volatile;
        if changes_answers(properties) {
            let held = self.draft.predicate(predicate);
            let mut note = held.map(PredicateNote::of).unwrap_or_default();
            let is_first = held.is_none_or(|held| !changes_answers(&held.properties));
            note.declared_by = (is_first || note.declared_by == Some(source)).then_some(source);
            let note = note.encode();
            self.draft.set_predicate_note(predicate, note);
        }
        self.draft.declare(predicate, properties);
    }

    /// Takes back what only `source` declared. The predicates stay known.
    pub(super) fn undeclare(&mut self, source: &str) {
        let undeclared = |(predicate, held): (&Indicator, &cells_store::Predicate)| {
            let note = PredicateNote::of(held);
            let properties = Properties { dynamic: held.properties.dynamic, ..Properties::default() };
            (note.declared_by == Some(source)).then(|| {
                (predicate.clone(), properties, PredicateNote { declared_by: None, ..note }.encode())
            })
        };
        let undeclared: Vec<_> = self.draft.predicates().into_iter().filter_map(undeclared).collect();
        for (predicate, properties, note) in undeclared {
            self.draft.set_properties(&predicate, properties);
            self.draft.set_predicate_note(&predicate, note);
        }
    }
}
