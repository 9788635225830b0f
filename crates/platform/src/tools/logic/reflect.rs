//! `logic.reflect`: what a cell knows, in few words however much that is; or all about one entity.

use std::collections::BTreeMap;

use cells_cell::{Committed, Described, Held, is_schema};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, estimate_tokens, to_json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::inspect::{AFTER, page};
use super::transfer::read_cursor;
use super::{Entity, Namespace, foreign_cursor};
use crate::{Call, Services};

const MOST_SAMPLES: usize = 100;

/// The tokens that the predicates of a summary take, and that the names of each kind of typed fact take.
const SUMMARY: (usize, usize) = (450, 70);

/// The most characters of a sample or a description in a summary.
const LONGEST: usize = 100;

/// See what a cell knows: its predicates with their counts and examples, and the names that its typed facts use.
/// Call this first, so that your queries and new facts use the names that are already there.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reflect {
    pub namespace: Namespace,
    /// Give instead all that is stored about this entity.
    pub entity: Option<Entity>,
    /// Give every predicate and name. By default a large cell is summarised.
    pub full: bool,
    /// Clauses to show for each predicate. Default: 2.
    #[schemars(range(max = MOST_SAMPLES))]
    pub samples: Option<usize>,
    /// From the last reply, to get the next page.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reflected {
    Cell(Reflection),
    Entity {
        entity: Value,
        total: usize,
        facts: Vec<Held>,
        complete: bool,
        cursor: Option<String>,
        revision: u64,
    },
}

#[derive(Debug, Serialize)]
pub struct Reflection {
    pub namespace: String,
    pub revision: u64,
    #[serde(flatten)]
    pub placement: super::Placement,
    pub facts: u64,
    pub rules: u64,
    pub predicates: Vec<Predicate>,
    /// Their own predicates are left out above: `batteries.describe` has those.
    pub batteries: Vec<cells_cell::batteries::Installed>,
    /// For each kind of typed fact, how many have each name, commonest first.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub vocabulary: BTreeMap<&'static str, Map<String, Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub single_valued: Vec<String>,
    /// What a summary leaves out, and how to get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<String>,
    pub complete: bool,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Predicate {
    pub predicate: String,
    #[serde(flatten)]
    pub described: Described,
    pub facts: u64,
    pub rules: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub termination: Option<String>,
    /// `dynamic`, `volatile` and `table`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub declared: Vec<&'static str>,
    pub samples: Vec<String>,
}

impl Predicate {
    fn new(held: cells_cell::Predicate, described: Described) -> Self {
        let marks = &held.properties;
        let declared =
            [("dynamic", marks.dynamic), ("volatile", marks.volatile), ("table", marks.table.is_some())];
        Self {
            predicate: held.indicator.to_string(),
            described,
            facts: held.facts,
            rules: held.rules,
            termination: held.termination,
            declared: declared.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect(),
            samples: held.samples,
        }
    }
}

impl Tool<Services> for Reflect {
    const ABOUT: About = About::new("logic.reflect", "See what a cell knows", Effect::Reads);
    type Output = Reflected;

    fn run(self, call: &Call) -> Result<Reflected> {
        let cell = self.namespace.cell(call)?;
        if let Some(entity) = self.entity {
            let resumed =
                self.cursor.map(|cursor| read_cursor(&cursor).ok_or_else(foreign_cursor)).transpose()?;
            let Committed { outcome: all, revision } = cell.about(&entity.term()?, resumed.map(|it| it.0))?;
            let start = resumed.map_or(0, |it| it.1);
            let end =
                start + call.budget.page(&entity.0, all.get(start..).ok_or_else(foreign_cursor)?.iter());
            let cursor = (end < all.len()).then(|| format!("{revision}:{end}"));
            let (total, facts, complete) = (all.len(), all[start..end].into(), cursor.is_none());
            return Ok(Reflected::Entity { entity: entity.0, total, facts, complete, cursor, revision });
        }
        let samples = self.samples.unwrap_or(2);
        if samples > MOST_SAMPLES {
            let error = Error::new(Code::InvalidArgument, format!("`samples` is at most {MOST_SAMPLES}"));
            return Err(error.hint("logic.export gives every clause"));
        }
        let (held, mut overview) = (cell.reflect(samples)?, cell.overview()?);
        let packaged = cell.battery_predicates()?;
        let own = held.predicates.into_iter();
        let own = own.filter(|it| !is_schema(&it.indicator) && !packaged.contains_key(&it.indicator));
        let described = own.map(|it| (overview.described.remove(&it.indicator).unwrap_or_default(), it));
        let predicates: Vec<Predicate> =
            described.map(|(described, it)| Predicate::new(it, described)).collect();
        let counts =
            |names: Vec<(String, u64)>| names.into_iter().map(|(name, count)| (name, count.into())).collect();
        let mut reflection = Reflection {
            namespace: self.namespace.0,
            revision: held.revision,
            placement: super::Placement::of(&cell, cell.posture()?),
            facts: predicates.iter().map(|predicate| predicate.facts).sum(),
            rules: predicates.iter().map(|predicate| predicate.rules).sum(),
            predicates,
            batteries: cell.batteries()?.outcome,
            vocabulary: overview.vocabulary.into_iter().map(|(kind, names)| (kind, counts(names))).collect(),
            single_valued: overview.single_valued,
            omitted: None,
            complete: true,
            cursor: None,
        };
        if self.cursor.as_ref().is_some_and(|cursor| cursor != AFTER) {
            (reflection.vocabulary, reflection.single_valued) = Default::default();
        } else if self.cursor.is_none() && !self.full && samples <= 2 {
            reflection.summarise();
        }
        let is_plain = reflection.vocabulary.is_empty();
        let budget = if is_plain { call.budget } else { call.budget.shared_by(2) };
        reflection.cursor = page(budget, &mut reflection.predicates, self.cursor, |it| &it.predicate)?;
        if reflection.omitted.is_some() {
            reflection.cursor = Some(AFTER.into());
        }
        reflection.complete = reflection.cursor.is_none();
        Ok(Reflected::Cell(reflection))
    }
}

fn tokens(part: &impl Serialize) -> usize {
    estimate_tokens(&to_json(part).to_string())
}

/// How many of the first items fit.
fn fitting<T: Serialize>(items: impl Iterator<Item = T>, room: usize) -> usize {
    let mut used = 0;
    items
        .take_while(|item| {
            used += tokens(item);
            used <= room
        })
        .count()
}

impl Reflection {
    /// Gives up samples first, and then the smallest predicates and the rarest names.
    fn summarise(&mut self) {
        for predicate in &mut self.predicates {
            for text in predicate.samples.iter_mut().chain([&mut predicate.described.description]) {
                if let Some((end, _)) = text.char_indices().nth(LONGEST) {
                    text.replace_range(end.., "...");
                }
            }
        }
        for kept in [1, 0] {
            if fitting(self.predicates.iter(), SUMMARY.0) < self.predicates.len() {
                self.predicates.iter_mut().for_each(|predicate| predicate.samples.truncate(kept));
            }
        }
        // A rule says more of what a cell is for than a fact does.
        self.predicates.sort_by_key(|predicate| std::cmp::Reverse(predicate.facts + 10 * predicate.rules));
        let shown = fitting(self.predicates.iter(), SUMMARY.0);
        let (predicates, mut names) = (self.predicates.drain(shown..).count(), 0);
        for counts in self.vocabulary.values_mut() {
            let shown = fitting(counts.iter(), SUMMARY.1);
            names += counts.len() - shown;
            *counts = std::mem::take(counts).into_iter().take(shown).collect();
        }
        names += self.single_valued.drain(fitting(self.single_valued.iter(), SUMMARY.1)..).count();
        self.omitted = (predicates + names > 0)
            .then(|| format!("{predicates} smaller predicates and {names} rarer names: `cursor` lists all"));
    }
}
