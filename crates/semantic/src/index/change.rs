//! Adding and removing an index's documents.

use std::collections::{BTreeMap, BTreeSet};

use cells_syntax::{Indicator, TermRef, clause_parts};

use super::{Description, Document, Index, Kind, Members, Mention, Standing};
use crate::blocks::List;
use crate::topic::{entities, is_typed};
use crate::words::is_rule;
use crate::{Id, Topic};

/// One key for about sixteen clauses in a row, since the store appends them 2²⁰ apart.
fn neighbourhood(predicate: &Indicator, position: i64) -> Vec<u8> {
    [predicate.name.as_bytes(), &predicate.arity.to_le_bytes(), &(position >> 24).to_le_bytes()].concat()
}

impl Index {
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
}
