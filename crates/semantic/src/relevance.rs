//! Which clauses bear on a goal or a question: those that its rules lead to, and those near its entities.

use std::collections::VecDeque;

use cells_syntax::{TermRef, clause_parts};
use foldhash::{HashMap, HashSet};

use crate::topic::typed_kind;
use crate::words::{content_words, is_rule, stem, words};
use crate::{Document, Id, Index, Kind, Question, Topic, keep_best};

/// The most entities whose facts are weighed, and the most that wait for their turn.
const MOST_ENTITIES: usize = 200;
const MOST_WAITING: usize = 2000;
/// How many results of a search lead to more clauses.
const LEADS: usize = 4;

/// What is left of a weight after one step, through a rule or through a fact.
const RULE_STEP: f32 = 0.9;
const FACT_STEP: f32 = 0.7;
/// The weight of a fact of a predicate that no rule leads to.
const ASIDE: f32 = 0.3;

pub struct Relevance {
    /// The most useful first.
    pub clauses: Vec<Id>,
    /// The topics that the answer may depend on.
    pub topics: Vec<Id>,
}

#[derive(Default)]
struct Weights(HashMap<Id, f32>);

impl Weights {
    /// Says whether that raised it.
    fn raise(&mut self, id: Id, weight: f32) -> bool {
        let known = self.0.entry(id).or_default();
        std::mem::replace(known, known.max(weight)) < weight
    }

    fn heaviest(&self, most: usize) -> Vec<(Id, f32)> {
        let mut all = self.0.iter().map(|(&id, &weight)| (id, weight)).collect();
        keep_best(&mut all, most);
        all
    }
}

impl Index {
    /// First what the goal may depend on, and then its neighbours. `question` is the goal in words.
    /// Of any one topic or entity, `most` clauses are weighed.
    pub fn relevant_to_goal(&self, goal: TermRef<'_>, question: Question<'_>, most: usize) -> Relevance {
        let topics = self.cone(self.called_by(goal).into_iter().map(|topic| (topic, 1.0)).collect());
        let named = goal.subterms().filter_map(|part| Some((self.entity(part)?, 1.0)));
        let mut clauses = self.weigh(&topics, Weights(named.collect()), most);
        for (id, weight) in &mut clauses.0 {
            let is_needed = self.topic_of(*id).is_some_and(|topic| topics.0.contains_key(&topic));
            // Of a large predicate, a fact that nothing leads to is worth less than a neighbour.
            *weight += f32::from(is_needed && *weight > 0.01);
        }
        for (id, score) in self.search(question, &[Kind::Fact, Kind::Rule], 50) {
            clauses.raise(id, 0.01 * score);
        }
        relevance(&clauses, &topics)
    }

    /// The same, where a search stands in for the goal.
    pub fn relevant_to_question(&self, question: Question<'_>, most: usize) -> Relevance {
        let leads = |kinds, most| {
            let found = self.search(question, kinds, most);
            let top = found.first().map_or(1.0, |best| best.1);
            (1_u8..)
                .zip(found)
                .map(move |(rank, (id, score))| (id, (score / top).powi(2) / f32::from(rank).sqrt()))
        };
        let mut topics = Weights::default();
        for (id, weight) in leads(&[Kind::Predicate], LEADS).chain(leads(&[Kind::Rule], 1)) {
            topics.raise(self.topic_of(id).unwrap_or(id), weight);
        }
        let topics = self.cone(topics.heaviest(usize::MAX));
        let mut entities =
            Weights(self.named_in(question.keywords.unwrap_or_default()).map(|id| (id, 1.0)).collect());
        let facts: Vec<_> = leads(&[Kind::Fact], 100).collect();
        for &(id, weight) in facts.iter().take(LEADS) {
            if let Document::Clause { term, .. } = self.document(id)
                && let Some(subject) = term.as_ref().args().next().and_then(|first| self.entity(first))
            {
                entities.raise(subject, 0.5 * weight);
            }
        }
        let mut clauses = self.weigh(&topics, entities, most);
        for (id, weight) in facts {
            *clauses.0.entry(id).or_default() += 0.5 * weight;
        }
        relevance(&clauses, &topics)
    }

    /// The entities whose whole names are in a text.
    pub fn named_in(&self, text: &str) -> impl Iterator<Item = Id> {
        let said: HashSet<String> = words(text).iter().map(|word| stem(word).into()).collect();
        let found = self.search(Question { keywords: Some(text), meaning: None }, &[Kind::Entity], 30);
        let is_said =
            move |id: &Id| content_words(&self.phrase(*id)).iter().all(|word| said.contains(&*stem(word)));
        found.into_iter().map(|(id, _)| id).filter(is_said)
    }

    pub fn topic_of(&self, clause: Id) -> Option<Id> {
        if let Document::Clause { topic, .. } = self.document(clause) { Some(*topic) } else { None }
    }

    fn called_by(&self, body: TermRef<'_>) -> Vec<Id> {
        let mut called = Vec::new();
        cells_analysis::walk(body, &|predicate| self.defines(predicate), |call| {
            let (topic, whole) = (Topic::of(call.goal), call.goal.indicator().map(Topic::Predicate));
            called.extend([&topic, &whole].into_iter().filter_map(|topic| self.topic(topic.as_ref()?)));
            // A typed goal that leaves the name open reads the facts of every name.
            if let Some(kind) = typed_kind(call.goal).filter(|_| topic == whole) {
                let named =
                    self.topics().filter(|(topic, _)| matches!(topic, Topic::Typed(it, _) if *it == kind));
                called.extend(named.map(|(_, id)| id));
            }
        });
        called
    }

    fn rules_of(&self, topic: Id) -> impl Iterator<Item = (Id, TermRef<'_>)> {
        let count = if let Document::Topic { rules, .. } = self.document(topic) { *rules } else { 0 };
        self.clauses_of(topic).filter(|(_, clause)| is_rule(*clause)).take(count as usize)
    }

    /// The topics that rules lead to from these.
    fn cone(&self, roots: Vec<(Id, f32)>) -> Weights {
        let (mut topics, mut open) = (Weights::default(), VecDeque::from(roots));
        while let Some((topic, weight)) = open.pop_front() {
            if topics.raise(topic, weight) {
                let bodies = self.rules_of(topic).filter_map(|(_, rule)| clause_parts(rule).1);
                open.extend(bodies.flat_map(|body| self.called_by(body)).map(|it| (it, weight * RULE_STEP)));
            }
        }
        topics
    }

    /// Spreads weight from the topics to their clauses, and from the entities along the facts that join them.
    fn weigh(&self, topics: &Weights, mut entities: Weights, most: usize) -> Weights {
        let mut clauses = Weights::default();
        for (&topic, &weight) in &topics.0 {
            // A predicate of few facts is likely a table of rates or limits, which any answer needs.
            let share = weight / self.size_of(topic) as f32;
            clauses.0.extend(self.clauses_of(topic).take(most).map(|(id, _)| (id, share)));
            clauses.0.extend(self.rules_of(topic).map(|(id, _)| (id, 0.5 * weight)));
        }
        let mut spread = HashSet::default();
        while spread.len() < MOST_ENTITIES
            && let Some(&(entity, weight)) = entities.heaviest(1).first()
        {
            entities.0.remove(&entity);
            spread.insert(entity);
            let facts: Vec<_> = self.clauses_of(entity).rev().take(most).collect();
            let mut alike = HashMap::<Option<Id>, f32>::default();
            facts.iter().for_each(|&(id, _)| *alike.entry(self.topic_of(id)).or_default() += 1.0);
            for (id, fact) in facts {
                let topic = self.topic_of(id);
                let needed = topic
                    .and_then(|topic| topics.0.get(&topic))
                    .map_or(ASIDE, |it| ASIDE + (1.0 - ASIDE) * it);
                // A fact about the entity says more than one of the many that merely name it.
                let is_subject = fact.args().next().and_then(|first| self.entity(first)) == Some(entity);
                let weight =
                    weight * needed / if is_subject { alike[&topic].powf(0.25) } else { alike[&topic] + 0.5 };
                clauses.raise(id, weight);
                for next in
                    Topic::arguments(fact).flat_map(TermRef::subterms).filter_map(|it| self.entity(it))
                {
                    if !spread.contains(&next) && entities.0.len() < MOST_WAITING {
                        entities.raise(next, weight * FACT_STEP);
                    }
                }
            }
        }
        clauses
    }
}

fn relevance(clauses: &Weights, topics: &Weights) -> Relevance {
    let ids = |weights: &Weights| weights.heaviest(usize::MAX).into_iter().map(|(id, _)| id).collect();
    Relevance { clauses: ids(clauses), topics: ids(topics) }
}
