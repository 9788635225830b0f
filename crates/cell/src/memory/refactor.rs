//! Renaming a predicate or an attribute, merging it into a synonym, and merging two entities.

use std::sync::Arc;

use cells_store::Error::Conflict;
use cells_store::{Clause, Draft, Held};
use cells_syntax::{Indicator, Properties, Term, TermRef, builtins, clause_parts};
use serde::Serialize;

use super::schema::{NAMED, is_schema, name_in};
use super::sites::{Site, attribute_names, mentions, sites};
use super::sources::not_found;
use super::terms::{Put, rewritten};
use super::{SAMPLE, Violation, each_row, invalid, names, predicates, row_text};
use crate::inspect::one_line;
use crate::query::is_defined;
use crate::write::{Reading, Transaction};
use crate::{Cell, CertificateRef, Committed, Result, Rights, stored};

/// How often a change to several cells is drafted again after another writer came between.
const ATTEMPTS: usize = 20;

#[derive(Clone, Debug)]
pub enum Name {
    Predicate(Indicator),
    /// Of an attribute, a metric or a relation.
    Attribute(String),
    Entity(Term),
}

#[derive(Clone, Debug, Serialize)]
pub struct Reference {
    pub namespace: String,
    pub rule: String,
    pub handle: String,
    /// The new one, once the rule is rewritten.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<CertificateRef>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct References {
    pub facts: u64,
    pub rules: Vec<Reference>,
    /// Rules that hold a term of the same name as data. They may call it, and are not rewritten.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uncertain: Vec<Reference>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Refactored {
    #[serde(flatten)]
    pub changed: References,
    /// Clauses that became ones that the cell already held, and are now held once.
    pub folded: u64,
    pub sample: Vec<String>,
}

/// One name, sought in one cell: its own, or another that may read it.
struct Search<'a> {
    name: &'a Name,
    home: &'a str,
    is_home: bool,
}

impl Search<'_> {
    fn parts<'t>(&self, clause: TermRef<'t>, draft: &Draft) -> Vec<TermRef<'t>> {
        let is_there = |site: &Site<'_>| site.cell.map_or(self.is_home, |cell| cell == self.home);
        let sites = || sites(clause, &|predicate| is_defined(draft, predicate));
        match self.name {
            Name::Entity(entity) => mentions(clause, entity.as_ref()),
            Name::Predicate(predicate) => sites()
                .iter()
                .filter(|site| site.names(predicate) && is_there(site))
                .map(|site| site.term)
                .collect(),
            Name::Attribute(name) if name_in(clause).is_some_and(|it| it.as_atom() != Some(name)) => {
                Vec::new()
            }
            Name::Attribute(name) => attribute_names(&sites(), is_there)
                .into_iter()
                .filter(|it| it.as_atom() == Some(name))
                .collect(),
        }
    }

    fn may_be_in_facts_of(&self, predicate: &Indicator) -> bool {
        self.is_home
            && match self.name {
                Name::Entity(_) => !is_schema(predicate),
                Name::Predicate(own) => predicate == own || is_schema(predicate),
                Name::Attribute(_) => {
                    is_schema(predicate) || (predicate.arity == 3 && NAMED.contains(&&*predicate.name))
                }
            }
    }

    /// The clauses that have the name, in order. The rules that only may have it go into `found`.
    fn clauses(&self, draft: &mut Draft, found: &mut References) -> Result<Vec<(Indicator, Clause)>> {
        let mut clauses = Vec::new();
        for predicate in predicates(draft) {
            let rules = draft.rules_of(&predicate)?;
            let mut consider = |row: cells_store::Row<'_>| {
                let certain = self.parts(row.term, draft).len();
                if let (Name::Predicate(sought), true) = (self.name, self.is_home && row.is_rule()) {
                    let others = sites(row.term, &|it| is_defined(draft, it));
                    let is_site = |term: &TermRef<'_>| {
                        others.iter().any(|it| it.term.bytes().as_ptr() == term.bytes().as_ptr())
                    };
                    let is_alike =
                        |term: &TermRef<'_>| term.functor() == Some((&sought.name, sought.arity as usize));
                    if row.term.subterms().filter(is_alike).any(|term| !is_site(&term)) {
                        found.uncertain.push(reference(draft, &row.to_clause())?);
                    }
                }
                clauses.extend((certain > 0).then(|| (predicate.clone(), row.to_clause())));
                Ok(())
            };
            match self.may_be_in_facts_of(&predicate) {
                true => each_row(draft, &predicate, consider)?,
                false => rules.iter().try_for_each(|rule| consider(rule.as_row()))?,
            }
        }
        found.facts +=
            clauses.iter().filter(|(of, it)| !it.as_row().is_rule() && !is_schema(of)).count() as u64;
        Ok(clauses)
    }
}

fn reference(draft: &Draft, rule: &Clause) -> Result<Reference> {
    Ok(Reference {
        namespace: draft.view().scope().namespace.clone(),
        rule: row_text(rule.as_row(), &stored::syntax(draft.settings())?),
        handle: draft.handle(rule.term.as_ref()),
        certificate: None,
    })
}

impl<'a> Cell<'a> {
    /// The predicate that `name/2` means, or a bare `name` of which the cell has only one.
    pub fn predicate_named(&self, text: &str) -> Result<Indicator> {
        let term = self.syntax()?.read(text).map_or_else(|_| Term::atom(text), |parsed| parsed.term);
        if let Some(predicate) = super::schema::indicator(term.as_ref()) {
            return Ok(predicate);
        }
        let name = term.as_ref().as_atom().unwrap_or(text);
        let mut known = predicates(&self.view()?.draft());
        known.retain(|predicate| &*predicate.name == name);
        match known.as_slice() {
            [only] => Ok(only.clone()),
            [] => Err(not_found(format!("`{}` has no predicate `{text}`", self.scope.namespace))
                .hint("write Name/Arity")),
            several => {
                let several: Vec<String> = several.iter().map(ToString::to_string).collect();
                Err(invalid(format!("`{text}` may be {}", several.join(" or "))).hint("write Name/Arity"))
            }
        }
    }

    /// The other cells that the caller may read, whose rules may read this one. An entity belongs to one cell.
    fn neighbours(&self, name: &Name) -> Result<Vec<Cell<'a>>> {
        let names = match name {
            Name::Entity(_) => Vec::new(),
            _ => self.cells.store.namespaces(&self.scope.user, &self.scope.gateway)?,
        };
        let mut cells = Vec::new();
        for name in names.iter().filter(|&name| *name != self.scope.namespace) {
            if self.caller.may_read(name)? {
                cells.push(self.cells.cell(self.caller, name)?);
            }
        }
        Ok(cells)
    }

    fn search<'s>(&'s self, name: &'s Name, within: &Cell<'_>) -> Search<'s> {
        Search { name, home: &self.scope.namespace, is_home: within.scope == self.scope }
    }

    /// Every fact and rule that has a name, here and in the caller's other cells.
    pub fn references(&self, name: &Name) -> Result<Committed<References>> {
        let (mut found, revision) = (References::default(), self.view()?.revision());
        for cell in [self].into_iter().chain(&self.neighbours(name)?) {
            let mut draft = cell.view()?.draft();
            for (_, clause) in self.search(name, cell).clauses(&mut draft, &mut found)? {
                found
                    .rules
                    .extend(clause.as_row().is_rule().then(|| reference(&draft, &clause)).transpose()?);
            }
        }
        Ok(Committed { outcome: found, revision })
    }

    /// Gives something another name, here and in the caller's other cells, by one commit of them all.
    ///
    /// The new name may be in use only if this is to `merge` the two.
    pub fn rename(
        &self,
        from: &Name,
        to: &Term,
        merge: bool,
        dry_run: bool,
    ) -> Result<Committed<Refactored>> {
        self.require(if matches!(from, Name::Entity(_)) { Rights::Facts } else { Rights::Rules })?;
        let neighbours = self.neighbours(from)?;
        for _ in 0..ATTEMPTS {
            let (mut outcome, mut drafts) = (Refactored::default(), Vec::new());
            for cell in [self].into_iter().chain(&neighbours) {
                let (mut draft, search) = (cell.view()?.draft(), self.search(from, cell));
                let mut transaction = Transaction::begin(cell, &mut draft)?;
                if search.is_home {
                    transaction.check_renaming(&search, to, merge)?;
                }
                transaction.rename(&search, to, &mut outcome)?;
                drafts.extend((search.is_home || !draft.is_empty()).then_some(draft));
            }
            let before = drafts[0].view().revision();
            if drafts.iter().all(Draft::is_empty) {
                return Err(not_found(format!("nothing in `{}` has that name", self.scope.namespace)));
            } else if dry_run {
                outcome.changed.rules.iter_mut().for_each(|rule| rule.certificate = None);
                return Ok(Committed { outcome, revision: before });
            }
            self.check_cancelled()?;
            drafts[0].batch().extend(self.caller.account());
            match self.cells.store.commit_all(drafts) {
                Err(Conflict) => {}
                views => {
                    let revision = views?[0].revision();
                    self.caller.accounted(true);
                    return Ok(Committed { outcome, revision });
                }
            }
        }
        Err(Conflict.into())
    }
}

impl Transaction<'_> {
    fn check_renaming(&mut self, search: &Search<'_>, to: &Term, merge: bool) -> Result<()> {
        let name = || to.as_ref().as_atom().ok_or_else(|| invalid("the new name must be text"));
        let (is_same, is_taken) = match search.name {
            Name::Entity(entity) => (entity == to, false),
            Name::Attribute(old) => {
                let new = Name::Attribute(name()?.into());
                let mut found = References::default();
                Search { name: &new, ..*search }.clauses(self.draft, &mut found)?;
                (old == name()?, found.facts > 0)
            }
            Name::Predicate(old) => {
                let new = Indicator::new(name()?, old.arity);
                if !is_defined(self.draft, &new) && builtins::find(&new.name, new.arity).is_some() {
                    return Err(invalid(format!("{new} is built in")).hint("choose another name"));
                } else if self.draft.predicate(old).is_none()
                    && builtins::find(&old.name, old.arity).is_some()
                {
                    return Err(invalid(format!("{old} is built in")));
                }
                (*old == new, self.draft.predicate(&new).is_some_and(|held| held.facts + held.rules > 0))
            }
        };
        match (is_same, is_taken && !merge) {
            (true, _) => Err(invalid("the new name is the old one")),
            (_, true) => Err(invalid(format!("{to} is in use")).hint("to make the two one, set `merge`")),
            _ => Ok(()),
        }
    }

    fn rename(&mut self, search: &Search<'_>, to: &Term, outcome: &mut Refactored) -> Result<()> {
        let clauses = search.clauses(self.draft, &mut outcome.changed)?;
        clauses.iter().try_for_each(|(predicate, _)| crate::batteries::keep_whole(self.draft, predicate))?;
        let (mut reading, mut before) = (Reading::new(self.syntax()?), self.draft.view().draft());
        let put = match (search.name, to.as_ref().as_atom()) {
            (Name::Predicate(_), Some(name)) => Put::Name(name),
            _ => Put::Term(to.as_ref()),
        };
        for (predicate, old) in &clauses {
            let new = rewritten(old.term.as_ref(), &search.parts(old.term.as_ref(), &before), &put);
            let (head, body) = clause_parts(new.as_ref());
            // `synonym(X) :- other(X)` would become a rule that only calls itself.
            let is_folded = body == Some(head) || !before.find(new.as_ref())?.is_empty();
            if outcome.sample.len() < SAMPLE && body.is_none() && !is_schema(predicate) {
                outcome.sample.push(one_line(&new, &[], &reading.syntax));
            }
            outcome.folded += u64::from(is_folded);
            if !is_folded && head.indicator().as_ref() == Some(predicate) {
                self.draft.rewrite(predicate, old, new.as_ref(), outdated(old)?);
            } else {
                self.draft.remove(predicate, old.position)?;
                if body == Some(head) {
                    continue;
                }
                self.adopt_clause(&mut before, new.as_ref(), &outdated(old)?)?;
            }
            reading.note_clause(new.as_ref(), || names(old.as_row()), || None);
        }
        if let (Name::Predicate(old), Put::Name(name), true) = (search.name, &put, search.is_home) {
            self.move_declarations(old, &Indicator::new(name, old.arity))?;
        }
        if self.draft.is_empty() {
            return Ok(());
        }
        let (admitted, _) = self.admit(&reading)?;
        outcome.changed.rules.extend(reading.rules.iter().zip(admitted).map(|(rule, admitted)| Reference {
            namespace: self.cell.scope.namespace.clone(),
            rule: one_line(&rule.term, &rule.names, &reading.syntax),
            handle: admitted.handle,
            certificate: Some(admitted.certificate),
        }));
        match self.key_clashes()? {
            clashes if clashes.is_empty() => self.guard(),
            clashes => {
                Err(Violation::refusal(clashes).hint("forget the value that is wrong, and merge again"))
            }
        }
    }

    fn move_declarations(&mut self, old: &Indicator, new: &Indicator) -> Result<()> {
        let Some(held) = self.draft.predicate(old).cloned() else { return Ok(()) };
        let renamed = |head: Term| rewritten(head.as_ref(), &[head.as_ref()], &Put::Name(&new.name));
        self.draft.declare(new, &Properties { table: held.properties.table.map(renamed), ..held.properties });
        if self.draft.view().predicate(new).is_none() {
            self.draft.set_predicate_note(new, held.note);
        }
        Ok(self.draft.forget(old).map(drop)?)
    }
}

/// How a rewritten clause is held: by the same sources, and if a rule, with a certificate that is due for renewal.
fn outdated(clause: &Clause) -> Result<Arc<Held>> {
    let Some(note) = stored::rule_note(clause)? else { return Ok(clause.held.clone()) };
    let note = stored::encode(&stored::RuleNote { findings: [0; 16], ..note });
    Ok(Arc::new(Held { sources: clause.held.sources.clone(), note }))
}
