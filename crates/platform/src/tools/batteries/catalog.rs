//! Finding batteries, and reading about one.

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use cells_cell::batteries::Input;
use cells_gateway::{About, Effect, Result, Tool};
use cells_syntax::{Item, Program, Syntax, WriteOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::batteries::{Battery, Listing, Offer, SourceFile, is_same_id};
use crate::{Call, Services};

/// Find batteries: packages of ready-made rules, for probability, rosters, pricing, games and more.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// Words or a predicate's name. Without it, all are listed.
    pub query: Option<String>,
    /// Only this category.
    pub category: Option<String>,
    /// Only those with all these tags.
    pub tags: Vec<String>,
    /// The most to give.
    pub limit: Option<NonZeroUsize>,
}

#[derive(Debug, Serialize)]
pub struct Found {
    pub results: Vec<Summary>,
    pub total: usize,
    pub complete: bool,
    /// What went wrong in reading a registry.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub listing: Listing,
    pub registry: String,
}

impl Summary {
    fn of(offer: &Offer) -> Self {
        Self { listing: offer.battery.listing.clone(), registry: offer.registry.clone() }
    }
}

/// How well a battery fits one lowercase word: by its names best, and by its documentation least.
fn relevance(battery: &Battery, word: &str) -> usize {
    let stem = word.strip_suffix('s').filter(|stem| stem.len() > 3).unwrap_or(word);
    let has = |text: &str| {
        let text = text.to_lowercase();
        text.match_indices(stem).any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
    };
    let exports = || battery.exports.iter();
    let weights = [
        (16, is_same_id(&battery.id, word) || exports().any(|it| *it.predicate.name == *word)),
        (8, has(&battery.id) || has(&battery.title)),
        (4, has(&battery.category) || battery.tags.iter().any(|tag| has(tag))),
        (3, has(&battery.description)),
        (2, exports().any(|it| has(&it.predicate.name))),
        (1, exports().any(|it| has(&it.doc))),
    ];
    weights.into_iter().filter_map(|(weight, fits)| fits.then_some(weight)).sum()
}

impl Tool<Services> for Search {
    const ABOUT: About = About::new("batteries.search", "Find ready-made rules", Effect::Reads).optional();
    type Output = Found;

    fn run(self, call: &Call) -> Result<Found> {
        const MOST_WORDS: usize = 32;
        let (offers, warnings) = call.state.batteries.all();
        let query = self.query.unwrap_or_default().to_lowercase();
        let words = query.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it));
        let is_telling =
            |word: &&str| word.len() > 1 && !["an", "and", "for", "in", "of", "the", "to"].contains(word);
        let words: Vec<&str> = words.filter(is_telling).take(MOST_WORDS).collect();
        let is_wanted = |Offer { battery, .. }: &&Offer| {
            self.category.as_ref().is_none_or(|category| battery.category.eq_ignore_ascii_case(category))
                && self.tags.iter().all(|tag| battery.tags.iter().any(|own| own.eq_ignore_ascii_case(tag)))
        };
        let score = |offer: &Offer| words.iter().map(|word| relevance(&offer.battery, word)).sum::<usize>();
        let mut ranked: Vec<_> =
            offers.iter().filter(is_wanted).map(|it| (score(it), Summary::of(it))).collect();
        ranked.retain(|&(score, _)| score > 0 || query.trim().is_empty());
        ranked.sort_by_key(|&(score, _)| Reverse(score));
        let (total, fitting) = (ranked.len(), call.budget.page(&Value::Null, ranked.iter().map(|it| &it.1)));
        ranked.truncate(self.limit.map_or(fitting, |limit| limit.get().min(fitting)));
        let results: Vec<Summary> = ranked.into_iter().map(|(_, summary)| summary).collect();
        Ok(Found { complete: results.len() == total, results, total, warnings })
    }
}

/// Show a battery's predicates, the facts that it reads, and an example.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Describe {
    /// The battery.
    pub id: String,
    /// Also give its source.
    #[serde(default)]
    pub include_rules: bool,
}

#[derive(Debug, Serialize)]
pub struct Description {
    #[serde(flatten)]
    pub summary: Summary,
    pub predicates: Vec<String>,
    pub predicate_docs: Vec<PredicateDoc>,
    pub fact_schema: Vec<Input>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fact_shapes: Vec<PredicateDoc>,
    pub example: Option<String>,
    pub example_queries: Vec<String>,
    /// The publisher's key, and the analysis that was signed with the battery.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Vec<SourceFile>>,
}

#[derive(Debug, Serialize)]
pub struct PredicateDoc {
    pub signature: String,
    pub doc: String,
}

/// The goals of an example's `example(Goal, Expected)` facts.
fn example_queries(text: &str) -> Vec<String> {
    let (mut program, mut syntax, mut goals) = (Program::new(text), Syntax::default(), Vec::new());
    while let Some(entry) = program.next(&mut syntax) {
        if let Ok(entry) = entry
            && let Item::Clause(clause) = entry.item
            && let Some([goal, _]) = clause.matches("example")
        {
            let options =
                WriteOptions { names: &entry.variables.names(), spacing: true, ..WriteOptions::QUOTED };
            goals.push(Syntax::default().write(goal, &options));
        }
    }
    goals
}

impl Tool<Services> for Describe {
    const ABOUT: About =
        About::new("batteries.describe", "Read a battery's manual", Effect::Reads).optional();
    type Output = Description;

    fn run(self, call: &Call) -> Result<Description> {
        let offer = call.state.batteries.offer(&self.id)?;
        let battery = &offer.battery;
        let doc = |signature: &String, doc: &String| PredicateDoc {
            signature: signature.clone(),
            doc: doc.clone(),
        };
        Ok(Description {
            summary: Summary::of(&offer),
            predicates: battery.exports.iter().map(|export| export.predicate.to_string()).collect(),
            predicate_docs: battery
                .exports
                .iter()
                .map(|export| doc(&export.signature, &export.doc))
                .collect(),
            fact_schema: battery.inputs.clone(),
            fact_shapes: battery.shapes.iter().map(|(shape, note)| doc(shape, note)).collect(),
            example: battery.example.clone(),
            example_queries: battery.example.as_deref().map(example_queries).unwrap_or_default(),
            signed: offer.statement.clone(),
            rules: self.include_rules.then(|| battery.files.clone()),
        })
    }
}
