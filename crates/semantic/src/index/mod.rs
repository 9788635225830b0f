//! A cell's facts, rules, entities and predicates as documents.

mod change;
mod search;
mod stored;

use std::collections::BTreeMap;
use std::sync::Arc;

use cells_syntax::{Indicator, Term, TermRef};
use foldhash::HashMap;
pub use search::Question;
use serde::{Deserialize, Serialize};

use crate::blocks::{Column, List, Listed, Map, Origin, Runs, sized};
use crate::keywords::Keywords;
use crate::topic::is_typed;
use crate::words::phrase;
use crate::{Id, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Fact,
    Rule,
    Entity,
    Predicate,
}

/// What a cell declares of a predicate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    pub arguments: Vec<String>,
    pub text: String,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Document {
    /// [`Index::topic_of`] gives its topic, which may have another id by now.
    Clause {
        term: Term,
        topic: Id,
        position: i64,
    },
    Entity {
        name: Term,
        facts: List<Mention>,
    },
    Topic {
        topic: Box<Topic>,
    },
    #[default]
    Gone,
}

/// A fact that names an entity, with enough about it to weigh it unread.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mention {
    pub fact: Id,
    pub topic: Id,
    pub is_subject: bool,
}

impl Listed for Mention {
    fn id(&self) -> Id {
        self.fact
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Standing {
    #[default]
    Gone,
    Hidden,
    Found(Kind),
}

/// A topic's clauses, and those of them that are rules.
#[derive(Default, Serialize, Deserialize)]
struct Members {
    clauses: List<Id>,
    rules: List<Id>,
}

/// Ids only rise, so what is removed leaves a gap. Its owner builds it anew when the gaps are many.
///
/// All that grows with the clauses lies in blocks. Serde sees the rest.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    documents: Column<Document, { sized(64) }>,
    /// It is apart from the documents, since a search may read it for each candidate.
    standings: Column<Standing, { sized(8192) }>,
    /// The clauses by position, in groups of neighbours.
    positions: Map<BTreeMap<i64, Id>>,
    entities: Map<Id>,
    mentions: Runs<Mention>,
    topics: HashMap<Topic, Id>,
    members: HashMap<Id, Members>,
    member_runs: Runs<Id>,
    /// The earlier ids of predicates that were described anew, with their present ones.
    moved: HashMap<Id, Id>,
    descriptions: BTreeMap<Indicator, Description>,
    keywords: Keywords,
    gone: usize,
    #[serde(skip)]
    meanings: search::Meanings,
    #[serde(skip)]
    origin: Option<Arc<Origin>>,
}

impl Index {
    pub fn new(descriptions: BTreeMap<Indicator, Description>) -> Self {
        Self { descriptions, ..Self::default() }
    }

    /// Frees a large one on another thread: that takes a fifth as long as to build it, and no caller need wait.
    pub fn discard(self) {
        if self.documents.len() > 10_000 {
            // If there is no thread to be had, it is freed here.
            drop(std::thread::Builder::new().spawn(move || drop(self)));
        }
    }

    /// Whether it is mostly gaps.
    pub fn is_worn(&self) -> bool {
        self.gone > 1000 && self.gone > self.size()
    }

    /// How many documents it has.
    pub fn size(&self) -> usize {
        (self.documents.len() as usize).saturating_sub(self.gone)
    }

    /// How many clauses it has of a predicate.
    pub fn size_of_predicate(&self, predicate: &Indicator) -> usize {
        self.topics_of(predicate).into_iter().map(|topic| self.size_of(topic)).sum()
    }

    fn topics_of(&self, predicate: &Indicator) -> Vec<Id> {
        if is_typed(predicate) {
            self.topics().filter(|(topic, _)| topic.predicate() == *predicate).map(|(_, id)| id).collect()
        } else {
            Vec::from_iter(self.topic(&Topic::Predicate(predicate.clone())))
        }
    }

    pub fn document(&self, id: Id) -> &Document {
        self.documents.get(id).unwrap_or(&Document::Gone)
    }

    pub fn kind(&self, id: Id) -> Option<Kind> {
        if let Some(Standing::Found(kind)) = self.standings.get(id) { Some(*kind) } else { None }
    }

    fn is_there(&self, id: Id) -> bool {
        self.standings.get(id).is_some_and(|standing| *standing != Standing::Gone)
    }

    pub(crate) fn entity(&self, name: TermRef<'_>) -> Option<Id> {
        self.entities.get(name.bytes()).copied()
    }

    pub fn topic_of(&self, clause: Id) -> Option<Id> {
        if let Document::Clause { topic, .. } = self.document(clause) {
            Some(self.present(*topic))
        } else {
            None
        }
    }

    fn present(&self, topic: Id) -> Id {
        self.moved.get(&topic).copied().unwrap_or(topic)
    }

    pub(crate) fn topic(&self, topic: &Topic) -> Option<Id> {
        self.topics.get(topic).copied()
    }

    /// In no order.
    pub fn topics(&self) -> impl Iterator<Item = (&Topic, Id)> {
        self.topics.iter().map(|(topic, &id)| (topic, id))
    }

    pub(crate) fn defines(&self, predicate: &Indicator) -> bool {
        self.topics.contains_key(&Topic::Predicate(predicate.clone()))
    }

    pub fn description(&self, topic: &Topic) -> Option<&Description> {
        if let Topic::Predicate(predicate) = topic { self.descriptions.get(predicate) } else { None }
    }

    /// The items of a list that are not gone.
    fn listed<'a, T: Listed>(
        &'a self,
        list: Option<&'a List<T>>,
        runs: &'a Runs<T>,
    ) -> impl DoubleEndedIterator<Item = &'a T> {
        let has_gaps = list.is_some_and(List::has_gaps);
        list.into_iter()
            .flat_map(|list| list.runs(runs).flatten())
            .filter(move |it| !has_gaps || self.is_there(it.id()))
    }

    fn facts_naming(&self, entity: Id) -> Option<&List<Mention>> {
        if let Document::Entity { facts, .. } = self.document(entity) { Some(facts) } else { None }
    }

    /// Oldest first.
    pub(crate) fn mentions_of(&self, entity: Id) -> impl DoubleEndedIterator<Item = Mention> {
        let mentions = self.listed(self.facts_naming(entity), &self.mentions);
        mentions.map(|mention| Mention { topic: self.present(mention.topic), ..*mention })
    }

    /// A topic's rules, oldest first.
    pub(crate) fn rules_of(&self, topic: Id) -> impl Iterator<Item = Id> {
        self.listed(self.members.get(&topic).map(|it| &it.rules), &self.member_runs).copied()
    }

    /// The clauses of a topic, or the facts that name an entity, oldest first.
    pub fn ids_of(&self, id: Id) -> impl Iterator<Item = Id> {
        let clauses = self.members.get(&id).map(|it| &it.clauses);
        let facts = self.listed(clauses.is_none().then(|| self.facts_naming(id)).flatten(), &self.mentions);
        self.listed(clauses, &self.member_runs).copied().chain(facts.map(Listed::id))
    }

    /// How many clauses [`Self::ids_of`] gives.
    pub fn size_of(&self, id: Id) -> usize {
        let of_entity = || self.facts_naming(id).map_or(0, List::len);
        self.members.get(&id).map_or_else(of_entity, |members| members.clauses.len())
    }

    pub fn clause(&self, id: Id) -> Option<TermRef<'_>> {
        if let Document::Clause { term, .. } = self.document(id) { Some(term.as_ref()) } else { None }
    }

    /// The words by which a document is found.
    pub fn phrase(&self, id: Id) -> String {
        self.phrase_of(self.document(id))
    }

    fn phrase_of(&self, document: &Document) -> String {
        match document {
            Document::Clause { term, .. } => {
                let described =
                    term.as_ref().indicator().and_then(|predicate| self.descriptions.get(&predicate));
                phrase(term.as_ref(), described.map_or(&[], |described| &described.arguments))
            }
            Document::Entity { name, .. } => phrase(name.as_ref(), &[]),
            Document::Topic { topic } => {
                let described = self.description(topic).into_iter();
                let more = described.flat_map(|it| it.arguments.iter().chain([&it.text])).map(String::as_str);
                let parts: Vec<_> =
                    [topic.name()].into_iter().chain(more).filter(|it| !it.is_empty()).collect();
                parts.join(", ").replace('_', " ")
            }
            Document::Gone => String::new(),
        }
    }
}
