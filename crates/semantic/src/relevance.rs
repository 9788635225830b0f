//! Which clauses bear on a goal or a question: those that its rules lead to, and those near its entities.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use cells_syntax::{TermRef, clause_parts};
use foldhash::{HashMap, HashSet};

use crate::topic::typed_kind;
use crate::words::{content_words, stem, words};
use crate::{Id, Index, Kind, Question, Topic, keep_best};

/// The most entities whose facts are weighed.
const MOST_ENTITIES: usize = 200;
/// Of one entity's facts, the newest so many are weighed, or more if more are wanted.
const MOST_MENTIONS: usize = 5000;
/// How many results of a search lead to more clauses.
const LEADS: usize = 4;

/// What is left of a weight after one step, through a rule or through a fact.
const RULE_STEP: f32 = 0.9;
const FACT_STEP: f32 = 0.7;
/// The weight of a fact of a predicate that no rule leads to.
const ASIDE: f32 = 0.3;
/// Of a large predicate, a fact that nothing leads to is lighter than this, and worth less than a neighbour.
const FAINT: f32 = 0.01;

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

/// What weight may spread to next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Entity(Id),
    Facts(Vec<Id>),
    /// The entities that these facts name.
    Beyond(Vec<Id>),
}

impl Index {
    /// First what the goal may depend on, and then its neighbours. `question` is the goal in words.
    /// Only the first `most` clauses are sure to be there.
    pub fn relevant_to_goal(&self, goal: TermRef<'_>, question: Question<'_>, most: usize) -> Relevance {
        let topics = self.cone(self.called_by(goal).into_iter().map(|topic| (topic, 1.0)).collect());
        let named = goal.subterms().filter_map(|part| Some((self.entity(part)?, 1.0)));
        let mut clauses = self.weigh(&topics, Weights(named.collect()), most);
        for (id, weight) in &mut clauses.0 {
            let is_needed = || self.topic_of(*id).is_some_and(|topic| topics.0.contains_key(&topic));
            *weight += f32::from(*weight > FAINT && is_needed());
        }
        for (id, score) in self.search(question, &[Kind::Fact, Kind::Rule], 50) {
            clauses.raise(id, FAINT * score);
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
            if let Some(subject) = self.clause(id).and_then(|fact| self.entity(fact.args().next()?)) {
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

    /// The topics that rules lead to from these.
    fn cone(&self, roots: Vec<(Id, f32)>) -> Weights {
        let (mut topics, mut open) = (Weights::default(), VecDeque::from(roots));
        while let Some((topic, weight)) = open.pop_front() {
            if topics.raise(topic, weight) {
                let bodies = self.rules_of(topic).filter_map(|rule| clause_parts(self.clause(rule)?).1);
                open.extend(bodies.flat_map(|body| self.called_by(body)).map(|it| (it, weight * RULE_STEP)));
            }
        }
        topics
    }

    /// Spreads weight from the topics to their clauses, and from the entities along the facts that join them.
    fn weigh(&self, topics: &Weights, entities: Weights, most: usize) -> Weights {
        let mut clauses = Weights::default();
        for (&topic, &weight) in &topics.0 {
            // A predicate of few facts is likely a table of rates or limits, which any answer needs.
            let share = weight / self.size_of(topic) as f32;
            clauses.0.extend(self.ids_of(topic).take(most).map(|id| (id, share)));
            clauses.0.extend(self.rules_of(topic).map(|id| (id, 0.5 * weight)));
        }
        // Weights are positive, so their bits are in their order.
        let queued = |weight: f32, step| (weight.to_bits(), Reverse(step));
        let mut steps: BinaryHeap<_> =
            entities.0.into_iter().map(|(id, weight)| queued(weight, Step::Entity(id))).collect();
        let (mut spread, mut weighed) = (HashSet::default(), HashSet::default());
        // No step leads to a heavier one, so once enough facts are weighed, the rest of the cell can go unread.
        while let Some((weight, Reverse(step))) = steps.pop().map(|(bits, it)| (f32::from_bits(bits), it))
            && (weighed.len() < most || weight > FAINT)
        {
            let may_spread = spread.len() < MOST_ENTITIES;
            match step {
                Step::Entity(entity) if may_spread && spread.insert(entity) => {
                    let groups = self.groups_naming(entity, topics, most.max(MOST_MENTIONS));
                    steps.extend(
                        groups.into_iter().map(|(share, it)| queued(weight * share, Step::Facts(it))),
                    );
                }
                Step::Facts(mut facts) => {
                    facts.truncate(most);
                    facts.retain(|&fact| weighed.insert(fact));
                    facts.iter().for_each(|&fact| _ = clauses.raise(fact, weight));
                    steps.push(queued(weight * FACT_STEP, Step::Beyond(facts)));
                }
                Step::Beyond(facts) if may_spread => {
                    let arguments = facts.iter().filter_map(|&id| self.clause(id)).flat_map(Topic::arguments);
                    let named = arguments.flat_map(TermRef::subterms).filter_map(|it| self.entity(it));
                    steps.extend(
                        named.filter(|it| !spread.contains(it)).map(|it| queued(weight, Step::Entity(it))),
                    );
                }
                _ => {}
            }
        }
        clauses
    }

    /// The newest facts that name an entity, in groups that get the same share of its weight.
    fn groups_naming(&self, entity: Id, topics: &Weights, most: usize) -> Vec<(f32, Vec<Id>)> {
        let mut mentions: Vec<_> = self.mentions_of(entity).rev().take(most).collect();
        mentions.sort_unstable_by_key(|it| (it.topic, it.is_subject, it.fact));
        let mut groups = Vec::new();
        for alike in mentions.chunk_by(|a, b| a.topic == b.topic) {
            let needed = topics.0.get(&alike[0].topic).map_or(ASIDE, |it| ASIDE + (1.0 - ASIDE) * it);
            for group in alike.chunk_by(|a, b| a.is_subject == b.is_subject) {
                // A fact about the entity says more than one of the many that merely name it.
                let count = alike.len() as f32;
                let share = needed / if group[0].is_subject { count.powf(0.25) } else { count + 0.5 };
                groups.push((share, group.iter().map(|it| it.fact).collect()));
            }
        }
        groups
    }
}

fn relevance(clauses: &Weights, topics: &Weights) -> Relevance {
    let ids = |weights: &Weights| weights.heaviest(usize::MAX).into_iter().map(|(id, _)| id).collect();
    Relevance { clauses: ids(clauses), topics: ids(topics) }
}
