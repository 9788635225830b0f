//! A cell's facts, rules, entities and predicates as documents, ranked by keywords and by meaning.

use std::collections::{BTreeMap, BTreeSet};

use cells_syntax::{Indicator, Term, TermRef, clause_parts};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::keywords::Keywords;
use crate::topic::entities;
use crate::vectors::Vectors;
use crate::words::{is_rule, phrase};
use crate::{Embedding, Id, Topic, keep_best};

/// How many documents each ranking puts forward, at least, when the two are joined.
const CANDIDATES: usize = 100;
const KEYWORD_SHARE: f32 = 0.4;
/// Texts whose cosine is below this have nothing to do with each other.
const UNRELATED: f32 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Fact,
    Rule,
    Entity,
    Predicate,
}

/// What a cell declares of a predicate.
#[derive(Clone, Debug, Default)]
pub struct Description {
    pub arguments: Vec<String>,
    pub text: String,
}

/// The lists of `clauses` keep those that are gone, and the counts do not.
pub enum Document {
    Clause { term: Term, topic: Id, position: i64 },
    Entity { name: Term, clauses: Vec<Id>, facts: u32 },
    Topic { topic: Box<Topic>, clauses: Vec<Id>, facts: u32, rules: u32 },
    Gone,
}

/// What is sought, and by which rankings.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub keywords: Option<&'a str>,
    pub meaning: Option<&'a Embedding>,
}

/// Ids only rise, so what is removed leaves a gap. Its owner builds it anew when the gaps are many.
#[derive(Default)]
pub struct Index {
    documents: Vec<Document>,
    /// Of the documents that can be found. It is apart from them, since a search reads it for each candidate.
    kinds: Vec<Option<Kind>>,
    /// Where each document's vector is.
    places: Vec<Option<u32>>,
    /// Positions mostly come in order, so a tree is filled with few misses of the cache.
    clauses: HashMap<Indicator, BTreeMap<i64, Id>>,
    entities: HashMap<Box<[u8]>, Id>,
    topics: HashMap<Topic, Id>,
    descriptions: BTreeMap<Indicator, Description>,
    keywords: Keywords,
    vectors: Vectors,
    /// No document before this one lacks a vector.
    embedded_below: Id,
    unembedded: usize,
    gone: usize,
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
        let topic = Topic::of(clause_parts(clause).0).unwrap_or_else(|| Topic::Predicate(predicate.clone()));
        let (topic, is_rule) = (self.topic_id(topic), is_rule(clause));
        // `entity(x)` says nothing but a name, which is found as an entity.
        let kind = (clause.functor() != Some(("entity", 1))).then_some(if is_rule {
            Kind::Rule
        } else {
            Kind::Fact
        });
        let id = self.push(kind, Document::Clause { term: clause.to_term(), topic, position });
        match self.clauses.get_mut(predicate) {
            Some(positions) => positions.extend([(position, id)]),
            None => self.clauses.extend([(predicate.clone(), BTreeMap::from([(position, id)]))]),
        }
        if let Document::Topic { clauses, facts, rules, .. } = &mut self.documents[topic as usize] {
            clauses.push(id);
            *(if is_rule { rules } else { facts }) += 1;
        }
        for name in if is_rule { Vec::new() } else { entities(clause) } {
            let entity = self.entity(name).unwrap_or_else(|| {
                let document = Document::Entity { name: name.to_term(), clauses: Vec::new(), facts: 0 };
                let entity = self.push(Some(Kind::Entity), document);
                self.entities.insert(name.bytes().into(), entity);
                entity
            });
            if let Document::Entity { clauses, facts, .. } = &mut self.documents[entity as usize] {
                clauses.push(id);
                *facts += 1;
            }
        }
    }

    /// Removes a clause, and the entities and the names of typed facts that only it had.
    pub fn remove(&mut self, predicate: &Indicator, position: i64) {
        let Some(id) = self.clauses.get_mut(predicate).and_then(|positions| positions.remove(&position))
        else {
            return;
        };
        let Document::Clause { term, topic: topic_id, .. } = self.take(id) else { return };
        let is_rule = is_rule(term.as_ref());
        if let Document::Topic { topic, facts, rules, .. } = &mut self.documents[topic_id as usize] {
            *(if is_rule { &mut *rules } else { &mut *facts }) -= 1;
            if *facts + *rules == 0 && matches!(**topic, Topic::Typed(..)) {
                self.topics.remove(&**topic);
                self.take(topic_id);
            }
        }
        for name in if is_rule { Vec::new() } else { entities(term.as_ref()) } {
            if let Some(entity) = self.entity(name)
                && let Document::Entity { facts, .. } = &mut self.documents[entity as usize]
            {
                *facts -= 1;
                if *facts == 0 {
                    self.entities.remove(name.bytes());
                    self.take(entity);
                }
            }
        }
    }

    /// Removes a predicate with all its clauses.
    pub fn forget(&mut self, predicate: &Indicator) {
        let positions = self.clauses.get(predicate).into_iter().flat_map(BTreeMap::keys);
        Vec::from_iter(positions.copied()).into_iter().for_each(|position| self.remove(predicate, position));
        if let Some(id) = self.topics.remove(&Topic::Predicate(predicate.clone())) {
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
            let document = self.topic(&topic).filter(|_| old.text != new.text).map(|id| self.take(id));
            self.descriptions.insert(predicate, new);
            if let Some(document) = document {
                let id = self.push(Some(Kind::Predicate), document);
                self.topics.insert(topic, id);
                for clause in Vec::from_iter(self.clauses_of(id).map(|(clause, _)| clause)) {
                    if let Document::Clause { topic, .. } = &mut self.documents[clause as usize] {
                        *topic = id;
                    }
                }
            }
        }
        self.descriptions.retain(|_, it| !it.arguments.is_empty() || !it.text.is_empty());
        forgotten
    }

    fn topic_id(&mut self, topic: Topic) -> Id {
        self.topic(&topic).unwrap_or_else(|| {
            let document =
                Document::Topic { topic: topic.clone().into(), clauses: Vec::new(), facts: 0, rules: 0 };
            let id = self.push(Some(Kind::Predicate), document);
            self.topics.insert(topic, id);
            id
        })
    }

    fn push(&mut self, kind: Option<Kind>, document: Document) -> Id {
        let id = self.documents.len() as Id;
        self.documents.push(document);
        self.kinds.push(kind);
        self.places.push(None);
        if kind.is_some() {
            self.keywords.add(id, &self.phrase(id));
            self.unembedded += 1;
        }
        id
    }

    fn take(&mut self, id: Id) -> Document {
        self.unembedded -= usize::from(self.lacks_vector(id));
        if self.kinds[id as usize].take().is_some() {
            self.keywords.remove(&self.phrase(id));
        }
        self.gone += 1;
        std::mem::replace(&mut self.documents[id as usize], Document::Gone)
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
        self.gone > 1000 && self.gone > self.documents.len() / 2
    }

    pub fn document(&self, id: Id) -> &Document {
        &self.documents[id as usize]
    }

    pub fn kind(&self, id: Id) -> Option<Kind> {
        self.kinds[id as usize]
    }

    pub(crate) fn entity(&self, name: TermRef<'_>) -> Option<Id> {
        self.entities.get(name.bytes()).copied()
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

    /// The clauses of a topic, or the facts that name an entity, oldest first.
    pub fn clauses_of(&self, id: Id) -> impl DoubleEndedIterator<Item = (Id, TermRef<'_>)> {
        let clauses = match self.document(id) {
            Document::Entity { clauses, .. } | Document::Topic { clauses, .. } => &clauses[..],
            _ => &[],
        };
        clauses.iter().filter_map(|&id| match self.document(id) {
            Document::Clause { term, .. } => Some((id, term.as_ref())),
            _ => None,
        })
    }

    /// How many clauses [`Self::clauses_of`] gives.
    pub fn size_of(&self, id: Id) -> usize {
        match *self.document(id) {
            Document::Entity { facts, .. } => facts as usize,
            Document::Topic { facts, rules, .. } => (facts + rules) as usize,
            _ => 0,
        }
    }

    /// The words by which a document is found.
    pub fn phrase(&self, id: Id) -> String {
        match self.document(id) {
            Document::Clause { term, .. } => {
                let described =
                    term.as_ref().indicator().and_then(|predicate| self.descriptions.get(&predicate));
                phrase(term.as_ref(), described.map_or(&[], |described| &described.arguments))
            }
            Document::Entity { name, .. } => phrase(name.as_ref(), &[]),
            Document::Topic { topic, .. } => {
                let described = self.description(topic).into_iter();
                let more = described.flat_map(|it| it.arguments.iter().chain([&it.text])).map(String::as_str);
                let parts: Vec<_> =
                    [topic.name()].into_iter().chain(more).filter(|it| !it.is_empty()).collect();
                parts.join(", ").replace('_', " ")
            }
            Document::Gone => String::new(),
        }
    }

    pub fn lacks_vector(&self, id: Id) -> bool {
        self.kinds[id as usize].is_some() && self.places[id as usize].is_none()
    }

    /// How many documents can be found only by keywords, so far.
    pub fn unembedded(&self) -> usize {
        self.unembedded
    }

    /// Those documents, oldest first.
    pub fn without_vectors(&self) -> impl Iterator<Item = Id> {
        (self.embedded_below..self.documents.len() as Id).filter(|&id| self.lacks_vector(id))
    }

    /// Says whether the vector was taken: all must have one width.
    pub fn set_vector(&mut self, id: Id, embedding: &Embedding) -> bool {
        let place = self.lacks_vector(id).then(|| self.vectors.add(id, embedding)).flatten();
        if place.is_some() {
            (self.places[id as usize], self.unembedded) = (place, self.unembedded - 1);
            let first = self.without_vectors().next();
            self.embedded_below = first.unwrap_or(self.documents.len() as Id);
        }
        place.is_some()
    }

    /// Whether the vectors that it has could have come from the same model.
    pub fn is_comparable(&self, embedding: &Embedding) -> bool {
        self.vectors.fits(embedding)
    }

    /// The best documents of these kinds, best first, with scores of at most 1.
    pub fn search(&self, question: Question<'_>, kinds: &[Kind], limit: usize) -> Vec<(Id, f32)> {
        let is_wanted = |id| self.kind(id).is_some_and(|kind| kinds.contains(&kind));
        let meaning = question.meaning.filter(|embedding| self.vectors.fits(embedding));
        let depth =
            if meaning.is_some() && question.keywords.is_some() { limit.max(CANDIDATES) } else { limit };
        let mut by_words =
            question.keywords.map_or_else(Vec::new, |text| self.keywords.best(text, depth, is_wanted));
        let top = by_words.first().map_or(1.0, |best| best.1);
        by_words.iter_mut().for_each(|(_, score)| *score /= top);
        let Some(meaning) = meaning else { return by_words };
        let mut by_meaning = self.vectors.best(meaning, depth, is_wanted);
        by_meaning.retain(|&(_, cosine)| cosine >= UNRELATED);
        if question.keywords.is_none() {
            return by_meaning;
        }
        let (top, likeness) = (by_meaning.first().map_or(1.0, |best| best.1), self.vectors.likeness(meaning));
        let candidates: HashMap<Id, f32> =
            by_meaning.iter().map(|&(id, _)| (id, 0.0)).chain(by_words).collect();
        let joined = |(id, by_words): (Id, f32)| {
            // One that waits for its vector is judged by its words alone.
            let by_meaning = self.places[id as usize].map_or(by_words, |place| likeness(place) / top);
            (id, KEYWORD_SHARE * by_words + (1.0 - KEYWORD_SHARE) * by_meaning.clamp(0.0, 1.0))
        };
        let mut scores = candidates.into_iter().map(joined).collect();
        keep_best(&mut scores, limit);
        scores
    }
}
