//! Deciding, at a predicate's first call, where its door leads.

use super::{Content, PredicateId, Row, Scope};
use crate::atoms::Atom;
use crate::compile::{Purpose, Source, control_parts};
use crate::dispatch::{Ip, Rule};
use crate::host::{Event, Setting};
use crate::machine::{Machine, Stop};
use crate::{builtins, library};

/// Predicates up to this size are compiled whole, facts only once they are much called. Larger ones are served
/// from their rows.
const MOST_COMPILED_CLAUSES: usize = 256;
const MOST_COMPILED_CELLS: usize = 1 << 15;

impl Machine {
    pub(crate) fn link(&mut self, id: PredicateId) -> Result<Ip, Stop> {
        let predicate = &self.database[id];
        let (functor, scope) = (predicate.functor, predicate.scope);
        let target = match scope {
            _ if predicate.known && predicate.properties.table.is_some() => predicate.door.by_table(),
            _ if predicate.deferred => return self.link_deferred(id),
            _ if predicate.known => self.link_known(id)?,
            Scope::Library => self.link_library(id)?,
            Scope::Program if predicate.documented.is_some() => {
                let library = self.predicate(Scope::Library, functor);
                self.link(library)?
            }
            Scope::Program => return self.unknown(id),
        };
        self.database[id].door.lead_to(target);
        Ok(target)
    }

    /// In a cell, calls of recursive Datalog go by way of the tables, which see that they end.
    fn link_known(&mut self, id: PredicateId) -> Result<Ip, Stop> {
        self.require_clauses(id)?;
        let predicate = &self.database[id];
        if self.setting == Setting::Cell && predicate.scope == Scope::Program && predicate.rows.rules() > 0 {
            if self.needs_watching(id)? {
                return Ok(self.database[id].door.by_table());
            }
            self.database.unwatched.insert(id);
        }
        self.clauses_of(id)
    }

    fn unknown(&mut self, id: PredicateId) -> Result<Ip, Stop> {
        let name = self.atoms.text(self.database[id].functor.name);
        let refused = self.setting == Setting::Cell && cells_syntax::builtins::forbidden(name).is_some();
        if self.unknown_fails && !refused {
            return Ok(crate::dispatch::stubs::fail());
        }
        let indicator = self.indicator_term(self.database[id].functor);
        let Stop::Error(formal) = self.existence_error("procedure", indicator) else {
            unreachable!("that is an error")
        };
        let ball = self.compound(Atom::ERROR, &[formal, indicator]);
        if refused {
            // A refusal ends the proof, so that no `catch/3` hides it.
            let ball = self.export(ball)?;
            return Err(self.suspend(Event::Error(ball)));
        }
        Err(Stop::Throw(ball))
    }

    fn link_library(&mut self, id: PredicateId) -> Result<Ip, Stop> {
        let predicate = &self.database[id];
        let (functor, name) = (predicate.functor, self.atoms.text(predicate.functor.name));
        let builtin = builtins::find(name, functor.arity);
        if builtin.is_some_and(|builtin| !builtin.inline) {
            return Ok(predicate.door.by_builtin());
        }
        if let Some(entry) = predicate.clauses {
            return Ok(entry);
        }
        if let Some(mut clauses) = library::clauses(name, functor.arity) {
            self.unmetered(|machine| {
                clauses.try_for_each(|clause| machine.load_clause(Scope::Library, None, clause))
            })?;
            return self.clauses_of(id);
        }
        // What the compiler opens up becomes a predicate by being the body of its own clause.
        let head = self.most_general(functor)?;
        let body = if control_parts(head).is_some() { self.term("$control", &[head]) } else { head };
        if body == head && !self.opens_up(head)? {
            return self.unknown(id);
        }
        let clause = self.compound(Atom::NECK, &[head, body]);
        let entry = self.compile(&[Source { clause, rule: None }], Scope::Library, Purpose::Predicate)?;
        Ok(*self.database[id].clauses.insert(entry))
    }

    /// Makes sure that a predicate's clauses are here and in order.
    #[inline(always)]
    pub fn require_clauses(&mut self, id: PredicateId) -> Result<(), Stop> {
        if self.database[id].deferred {
            self.database.await_facts(id, None);
            return Err(self.suspend(Event::Needs(self.indicator(self.database[id].functor))));
        }
        self.database.put_in_order(id);
        Ok(())
    }

    /// Where the clauses of a known predicate are entered, whether or not it has a table.
    pub fn clauses_of(&mut self, id: PredicateId) -> Result<Ip, Stop> {
        self.require_clauses(id)?;
        let predicate = &self.database[id];
        if let Some(entry) = predicate.clauses {
            return Ok(entry);
        }
        let (rows, scope) = (&predicate.rows, predicate.scope);
        let small = rows.count() <= MOST_COMPILED_CLAUSES && rows.image_cells() <= MOST_COMPILED_CELLS;
        if small && rows.rules() == 0 && predicate.patience > 0 {
            return Ok(self.database[id].use_rows_for_now());
        }
        let entry = if small || predicate.matches_only {
            let live: Vec<Row> = rows.live().collect();
            let mut sources =
                live.into_iter().map(|row| self.source(id, row)).collect::<Result<Vec<_>, _>>()?;
            if self.database[id].matches_only {
                sources.push(self.no_match_clause(id)?);
            }
            self.compile(&sources, scope, Purpose::Predicate)?
        } else {
            predicate.door.by_rows()
        };
        let predicate = &mut self.database[id];
        (predicate.clauses, predicate.patience) = (Some(entry), usize::MAX);
        Ok(entry)
    }

    fn no_match_clause(&mut self, id: PredicateId) -> Result<Source, Stop> {
        let functor = self.database[id].functor;
        let head = self.most_general(functor)?;
        let Stop::Error(formal) = self.existence_error("matching_rule", head) else {
            unreachable!("that is an error")
        };
        let ball = self.error_ball(formal, Some(functor));
        let body = self.term("throw", &[ball]);
        Ok(Source { clause: self.compound(Atom::NECK, &[head, body]), rule: None })
    }

    fn source(&mut self, id: PredicateId, row: Row) -> Result<Source, Stop> {
        Ok(Source {
            clause: self.clause_at(id, self.database[id].rows.serial, row)?,
            rule: self.rule_at(id, self.database[id].rows.serial, row),
        })
    }

    /// The stored rule in a row, if its use is to be reported.
    pub(super) fn rule_at(&mut self, id: PredicateId, serial: u64, row: Row) -> Option<Rule> {
        let reported = self.setting == Setting::Cell && self.database[id].scope == Scope::Program;
        let rows = self.database.rows_of(id, serial);
        (reported && matches!(rows.content(row), Content::Rule(_)))
            .then(|| Rule { predicate: id, position: rows.position(row) })
    }
}
