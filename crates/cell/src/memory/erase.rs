//! Erasure: clauses leave the cell, its history and its snapshots, with the records that quote them.

use cells_store::Position;
use cells_syntax::{Indicator, Term, TermRef, clause_parts};
use foldhash::HashSet;
use serde::Serialize;

use super::sites::mentions;
use super::sources::not_found;
use super::terms::subsumes;
use super::{SAMPLE, each_row, invalid, predicates, row_text};
use crate::batteries::owner;
use crate::batteries::weights::read_clause;
use crate::certificates::{Quoted, quoted};
use crate::query::pattern_clause;
use crate::write::{Reading, Transaction};
use crate::{Cell, Committed, Forget, Result, Rights, Selection};

const BEYOND_REACH: [&str; 5] = [
    "backups, exports and the files that were loaded",
    "other cells, collections, and upstream calls that are still unsettled in the journal",
    "the names of cells, sources, snapshots and predicates; the goals of triggers and schedules",
    "replies that were already given, and the memory of other running processes until their workers sleep",
    "copies that the file system, the disk or a database server keeps, such as its own log and snapshots",
];

/// A word this short is not sought within other words.
const SHORT: usize = 4;

/// It quotes nothing that was erased, since a reply may be kept for its idempotency key.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Erased {
    /// Clauses that the cell still held. Those that only history held go as well.
    pub retracted: u64,
    pub erased: bool,
    /// For a dry run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sample: Vec<String>,
    /// The handles of clauses that stay, but whose text or source has the entity's name in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub still_mentioned: Vec<String>,
    pub not_reached: [&'static str; 5],
}

type Place = (Indicator, Position);

enum Doomed {
    Patterns(Vec<Term>),
    /// One entity, in each of its spellings.
    Entity(Vec<Term>),
}

impl Doomed {
    /// An id is the same entity whether it came as `102` or as `'102'`.
    fn entity_however_typed(entity: &Term) -> Self {
        let whole = |text: &str| text.parse::<i64>().ok().filter(|number| number.to_string() == text);
        let as_number = entity.as_ref().as_text().and_then(whole).map(Term::int);
        let as_name = entity.as_ref().as_int().map(|number| Term::atom(&number.to_string()));
        Self::Entity(std::iter::once(entity.clone()).chain(as_number).chain(as_name).collect())
    }

    /// The entity's name, as it is sought within texts.
    fn name(&self) -> Option<Word> {
        let Self::Entity(spellings) = self else { return None };
        let entity = spellings.first()?;
        Some(Word(vec![entity.as_ref().as_text().map_or_else(|| entity.to_string(), str::to_lowercase)]))
    }

    fn includes(&self, clause: TermRef<'_>) -> bool {
        match self {
            Self::Entity(spellings) => spellings.iter().any(|it| !mentions(clause, it.as_ref()).is_empty()),
            Self::Patterns(patterns) => patterns.iter().map(Term::as_ref).any(|pattern| {
                // `Head :- _` stands for facts too.
                let any_body = pattern.matches(":-").filter(|[_, body]| body.as_var().is_some());
                any_body.map_or_else(
                    || subsumes(pattern, clause),
                    |[head, _]| subsumes(head, clause_parts(clause).0),
                )
            }),
        }
    }

    /// For each thing that goes, the words that a text must all have to be quoting it.
    fn words(&self) -> Vec<Vec<Word>> {
        let words = |term: &Term| {
            let head = clause_parts(term.as_ref()).0;
            let constants = head.subterms().filter(|it| it.as_var().is_none() && it.args().len() == 0);
            let name = head.functor().map(|(name, _)| Term::atom(name));
            name.iter().map(Term::as_ref).chain(constants).map(Word::of).collect()
        };
        let (Self::Entity(terms) | Self::Patterns(terms)) = self;
        terms.iter().map(words).collect()
    }
}

/// A constant as it is, and as Prolog and JSON escape it.
struct Word(Vec<String>);

impl Word {
    fn of(constant: TermRef<'_>) -> Self {
        let inner = |quoted: String, mark: char| {
            quoted.strip_prefix(mark).and_then(|it| it.strip_suffix(mark)).map(String::from)
        };
        let Some(text) = constant.as_text() else { return Self(vec![constant.to_string()]) };
        let mut forms = vec![text.to_string()];
        forms.extend(
            inner(Term::atom(text).to_string(), '\'')
                .into_iter()
                .chain(inner(Term::string(text).to_string(), '"')),
        );
        forms.extend(
            forms
                .clone()
                .into_iter()
                .filter_map(|form| inner(serde_json::Value::from(form).to_string(), '"')),
        );
        Self(forms)
    }

    /// Whether a name in lower case is a word of one of the texts, in any case.
    fn is_among<'t>(&self, mut texts: impl Iterator<Item = &'t str>) -> bool {
        texts.any(|text| text.len() >= self.0[0].len() && self.is_in(&text.to_lowercase(), true))
    }

    fn is_in(&self, text: &str, whole_only: bool) -> bool {
        let joins = |c: char| c.is_alphanumeric() || c == '_';
        self.0.iter().any(|form| {
            let is_whole = |start: usize| {
                !text[..start].ends_with(joins) && !text[start + form.len()..].starts_with(joins)
            };
            text.match_indices(form.as_str())
                .any(|(start, _)| is_whole(start) || (!whole_only && form.len() >= SHORT))
        })
    }
}

fn quotes(text: &str, words: &[Vec<Word>], whole_only: bool) -> bool {
    words.iter().any(|all| all.iter().all(|word| word.is_in(text, whole_only)))
}

/// Whether a record about the cell quotes what is erased.
fn is_tainted(record: &[u8], words: &[Vec<Word>]) -> bool {
    match quoted(record) {
        Some(Quoted::Rules) => false,
        None if record.starts_with(crate::DEFINITION) => false,
        None if record.starts_with(crate::DERIVED) => true,
        Some(Quoted::Query(text)) => quotes(&text, words, true),
        None => quotes(&String::from_utf8_lossy(record), words, false),
    }
}

impl Transaction<'_> {
    /// The clauses that name an entity.
    pub fn mentioning(&self, entity: &Term) -> Result<Vec<Place>> {
        self.among(&Doomed::Entity(vec![entity.clone()]))
    }

    fn among(&self, doomed: &Doomed) -> Result<Vec<Place>> {
        let mut places = Vec::new();
        for predicate in predicates(self.draft) {
            each_row(self.draft, &predicate, |row| {
                places.extend(doomed.includes(row.term).then(|| (predicate.clone(), row.position)));
                Ok(())
            })?;
        }
        Ok(places)
    }

    /// Takes out the clauses of batteries, and gives them too. They are published, and say nothing of the user's.
    fn sparing_batteries(&mut self, places: Vec<Place>) -> Result<(Vec<Place>, HashSet<Term>)> {
        let (theirs, own): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|(it, _)| self.draft.predicate(it).and_then(owner).is_some());
        let mut spared = HashSet::default();
        for (predicate, position) in theirs {
            spared.extend(self.draft.clause(&predicate, position)?.map(|clause| clause.term));
        }
        Ok((own, spared))
    }

    fn doomed(&mut self, selection: &Selection) -> Result<Doomed> {
        match selection {
            Selection::Entity(entity) => Ok(Doomed::entity_however_typed(entity)),
            Selection::Pattern(pattern) => Ok(Doomed::Patterns(vec![pattern_clause(
                read_clause(pattern, &self.syntax()?, None)?.as_ref(),
            )?])),
            Selection::Handles(handles) => {
                let clause = |handle: &String| match self.draft.by_handle(handle)?.pop() {
                    Some((_, clause)) if clause.term.as_ref().is_ground() || clause.as_row().is_rule() => {
                        Ok(clause.term)
                    }
                    _ => Err(not_found(format!("no rule or ground fact has the handle {handle}"))
                        .hint("a pattern also reaches what was forgotten earlier")),
                };
                handles.iter().map(clause).collect::<Result<_>>().map(Doomed::Patterns)
            }
            Selection::Source(_) | Selection::Sources(_) => {
                Err(invalid("`erase` takes a pattern, handles or an entity, and not a source"))
            }
        }
    }
}

impl Cell<'_> {
    /// Forgets for good. No key or integrity rule stands in its way. If it fails, it can be run again.
    pub fn erase(&self, forget: &Forget) -> Result<Committed<Erased>> {
        self.require(Rights::Rules)?;
        let mut outcome = Erased { erased: !forget.dry_run, not_reached: BEYOND_REACH, ..Erased::default() };
        let mut remove = |draft: &mut cells_store::Draft| {
            let mut transaction = Transaction::begin(self, draft)?;
            let (doomed, syntax) = (transaction.doomed(&forget.selection)?, transaction.syntax()?);
            let (places, spared) = transaction.sparing_batteries(transaction.among(&doomed)?)?;
            outcome.retracted = places.len() as u64;
            for (predicate, position) in places {
                let old = transaction.draft.remove(&predicate, position)?;
                let shown = old.filter(|_| forget.dry_run && outcome.sample.len() < SAMPLE);
                outcome.sample.extend(shown.map(|old| row_text(old.as_row(), &syntax)));
            }
            transaction.admit(&Reading::new(syntax.clone()))?;
            transaction.guard_rulebook()?;
            let staying = still_mentioned(transaction.draft, &doomed)?;
            outcome.still_mentioned =
                staying.iter().map(|clause| transaction.draft.handle(clause.as_ref())).collect();
            let words = doomed.words();
            self.unquote_rules(draft, |text| match syntax.read(text) {
                Ok(rule) => doomed.includes(rule.term.as_ref()) && !spared.contains(&rule.term),
                Err(_) => quotes(text, &words, true),
            })?;
            Ok::<_, crate::Error>((doomed, words, staying, spared))
        };
        if forget.dry_run {
            let view = self.view()?;
            remove(&mut view.draft())?;
            return Ok(Committed { outcome, revision: view.revision() });
        }
        let ((doomed, words, staying, spared), _) = self.cells.store.write(&self.scope, remove)?;

        // What only history holds has no handle to erase it by, so there a mention within a text goes too.
        let (name, staying) = (doomed.name(), HashSet::from_iter(staying));
        let is_past_mention = move |clause: TermRef<'_>| {
            name.as_ref().is_some_and(|name| name.is_among(clause.subterms().filter_map(TermRef::as_text)))
                && !staying.contains(&clause.to_term())
        };
        let (late, view) = self.cells.store.erase(
            &self.scope,
            move |clause| {
                (doomed.includes(clause) || is_past_mention(clause)) && !spared.contains(&clause.to_term())
            },
            move |record| is_tainted(record, &words),
        )?;
        self.slot.sleep();
        outcome.retracted += late.len() as u64;
        Ok(Committed { outcome, revision: view.revision() })
    }
}

fn still_mentioned(draft: &cells_store::Draft, doomed: &Doomed) -> Result<Vec<Term>> {
    let mut clauses = Vec::new();
    let (Doomed::Entity(spellings), Some(name)) = (doomed, doomed.name()) else { return Ok(clauses) };
    for predicate in predicates(draft) {
        each_row(draft, &predicate, |row| {
            let sources = row.held.sources.iter().map(|source| source.name.as_str());
            let is_there = name.is_among(row.term.subterms().filter_map(TermRef::as_text).chain(sources))
                || row.term.subterms().any(|it| spellings.iter().any(|entity| it == entity.as_ref()));
            clauses.extend(is_there.then(|| row.term.to_term()));
            Ok(())
        })?;
    }
    Ok(clauses)
}
