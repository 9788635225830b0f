//! A cell's facts, rules, entities and predicates as documents.

mod search;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cells_syntax::{Indicator, Term, TermRef, clause_parts};
use foldhash::HashMap;
pub use search::Question;
use serde::{Deserialize, Serialize};

use crate::blocks::{Column, List, Listed, Map, Origin, Runs, sized};
use crate::keywords::Keywords;
use crate::topic::{entities, is_typed};
use crate::words::{is_rule, phrase};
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
    /// The clauses by position, under their [`neighbourhood`].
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

/// One key for about sixteen clauses in a row, since the store appends them 2²⁰ apart.
fn neighbourhood(predicate: &Indicator, position: i64) -> Vec<u8> {
    [predicate.name.as_bytes(), &predicate.arity.to_le_bytes(), &(position >> 24).to_le_bytes()].concat()
}

impl Index {
    pub fn new(descriptions: BTreeMap<Indicator, Description>) -> Self {
        Self { descriptions, ..Self::default() }
    }

    /// Makes a predicate known, though it may have no clause.
    pub fn declare(&mut self, predicate: &Indicator) {
        self.topic_id(Topic::Predicate(predicate.clone()));
    }

    pub fn add(&mut self, predicate: &Indicator, position: i64, clause: TermRef<'_>) {
        let typed = is_typed(predicate).then(|| Topic::of(clause_parts(clause).0)).flatten();
        let topic = typed.unwrap_or_else(|| Topic::Predicate(predicate.clone()));
        let (topic, is_rule) = (self.topic_id(topic), is_rule(clause));
        // `entity(x)` says nothing but a name, which is found as an entity.
        let kind = (clause.functor() != Some(("entity", 1))).then_some(if is_rule {
            Kind::Rule
        } else {
            Kind::Fact
        });
        let id = self.push(kind, Document::Clause { term: clause.to_term(), topic, position });
        self.positions.update(&neighbourhood(predicate, position), |near| near.extend([(position, id)]));
        let members = self.members.entry(topic).or_default();
        members.clauses.push(id, &mut self.member_runs);
        if is_rule {
            return members.rules.push(id, &mut self.member_runs);
        }
        for name in entities(clause) {
            let entity = self.entity(name).unwrap_or_else(|| {
                let document = Document::Entity { name: name.to_term(), facts: List::default() };
                let entity = self.push(Some(Kind::Entity), document);
                self.entities.update(name.bytes(), |it| *it = entity);
                entity
            });
            if let Some(Document::Entity { facts, .. }) = self.documents.get_mut(entity) {
                let is_subject = clause.args().next() == Some(name);
                facts.push(Mention { fact: id, topic, is_subject }, &mut self.mentions);
            }
        }
    }

    /// Removes a clause, and the entities and the names of typed facts that only it had.
    pub fn remove(&mut self, predicate: &Indicator, position: i64) {
        let mut id = None;
        self.positions.retain(&neighbourhood(predicate, position), |near| {
            id = near.remove(&position);
            !near.is_empty()
        });
        let Some(Document::Clause { term, topic, .. }) = id.map(|id| self.take(id)) else { return };
        let (topic, is_rule) = (self.present(topic), is_rule(term.as_ref()));
        let members = self.members.entry(topic).or_default();
        if is_rule {
            members.rules.count_out();
        }
        if !members.clauses.count_out()
            && let Document::Topic { topic } = self.document(topic)
            && matches!(**topic, Topic::Typed(..))
        {
            self.drop_topic(&topic.clone());
        }
        for name in if is_rule { Vec::new() } else { entities(term.as_ref()) } {
            if let Some(entity) = self.entity(name)
                && let Some(Document::Entity { facts, .. }) = self.documents.get_mut(entity)
                && !facts.count_out()
            {
                self.entities.retain(name.bytes(), |_| false);
                self.take(entity);
            }
        }
    }

    /// Removes a predicate with all its clauses.
    pub fn forget(&mut self, predicate: &Indicator) {
        let clauses = self.topics_of(predicate).into_iter().flat_map(|topic| self.ids_of(topic));
        for clause in Vec::from_iter(clauses) {
            if let Document::Clause { position, .. } = *self.document(clause) {
                self.remove(predicate, position);
            }
        }
        self.drop_topic(&Topic::Predicate(predicate.clone()));
    }

    fn topics_of(&self, predicate: &Indicator) -> Vec<Id> {
        if is_typed(predicate) {
            self.topics().filter(|(topic, _)| topic.predicate() == *predicate).map(|(_, id)| id).collect()
        } else {
            Vec::from_iter(self.topic(&Topic::Predicate(predicate.clone())))
        }
    }

    fn drop_topic(&mut self, topic: &Topic) {
        if let Some(id) = self.topics.remove(topic) {
            self.members.remove(&id);
            self.take(id);
        }
    }

    /// Takes these in place of its descriptions. The facts of a predicate whose arguments have other names
    /// now read differently: it forgets those predicates, and gives them to be added again.
    pub fn describe(&mut self, mut new: BTreeMap<Indicator, Description>) -> Vec<Indicator> {
        let predicates: BTreeSet<Indicator> = self.descriptions.keys().chain(new.keys()).cloned().collect();
        let mut forgotten = Vec::new();
        for predicate in predicates {
            let old = self.descriptions.get(&predicate).cloned().unwrap_or_default();
            let new = new.remove(&predicate).unwrap_or_default();
            if old.arguments != new.arguments {
                self.forget(&predicate);
                forgotten.push(predicate.clone());
            }
            // A document's words never change, so the predicate gets another.
            let topic = Topic::Predicate(predicate.clone());
            let reworded = self.topic(&topic).filter(|_| old.text != new.text).map(|id| (id, self.take(id)));
            self.descriptions.insert(predicate, new);
            if let Some((old, document)) = reworded {
                let id = self.push(Some(Kind::Predicate), document);
                self.topics.insert(topic, id);
                let members = self.members.remove(&old).unwrap_or_default();
                self.members.insert(id, members);
                self.moved.values_mut().filter(|it| **it == old).for_each(|it| *it = id);
                self.moved.insert(old, id);
            }
        }
        self.descriptions.retain(|_, it| !it.arguments.is_empty() || !it.text.is_empty());
        forgotten
    }

    fn topic_id(&mut self, topic: Topic) -> Id {
        self.topic(&topic).unwrap_or_else(|| {
            let id = self.push(Some(Kind::Predicate), Document::Topic { topic: topic.clone().into() });
            self.topics.insert(topic, id);
            self.members.insert(id, Members::default());
            id
        })
    }

    fn push(&mut self, kind: Option<Kind>, document: Document) -> Id {
        let id = self.documents.len();
        if let Some(kind) = kind {
            self.keywords.add(id, kind, &self.phrase_of(&document));
        }
        self.documents.push(document);
        self.standings.push(kind.map_or(Standing::Hidden, Standing::Found));
        id
    }

    fn take(&mut self, id: Id) -> Document {
        let document = self.documents.get_mut(id).map(std::mem::take).unwrap_or_default();
        if let Some(Standing::Found(_)) = self.standings.get_mut(id).map(std::mem::take) {
            self.keywords.remove(&self.phrase_of(&document));
            self.meanings.remove(id);
        }
        self.gone += 1;
        document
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
