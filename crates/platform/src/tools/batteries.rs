//! `batteries.*`: finding packages of ready-made rules, and installing them in a cell.

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use cells_cell::batteries::{Input, Installation, Installed as Present, Removal, system};
use cells_cell::{Cell, Committed, Limits, Query};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use cells_syntax::{Item, Program, Syntax, Term, WriteOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::logic::{ExpectedRevision, Namespace};
use crate::batteries::{Battery, Export, Listing, Offer, Registry, SourceFile, is_same_id};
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

/// Install batteries in a cell, with those that they require: all, or none.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InstallMany {
    #[serde(default)]
    pub namespace: Namespace,
    /// The batteries, such as ["rostering"].
    pub ids: Vec<String>,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

#[derive(Debug, Serialize)]
pub struct Installations {
    /// Those that are new or updated, the required ones included.
    pub installed_count: usize,
    pub results: Vec<Installation>,
}

impl Tool<Services> for InstallMany {
    const ABOUT: About = About::new("batteries.install_many", "Install batteries", Effect::Adds).optional();
    type Output = Committed<Installations>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        let Committed { outcome: results, revision } = cell.install(&self.ids)?;
        let installed_count = results.iter().filter(|result| result.is_new()).count();
        Ok(Committed { outcome: Installations { installed_count, results }, revision })
    }
}

/// List the batteries that a cell has installed.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Installed {
    pub namespace: Namespace,
}

#[derive(Debug, Serialize)]
pub struct Inventory {
    pub namespace: String,
    pub batteries: Vec<Present>,
    pub count: usize,
    pub revision: u64,
}

impl Tool<Services> for Installed {
    const ABOUT: About =
        About::new("batteries.installed", "List a cell's batteries", Effect::Reads).optional();
    type Output = Inventory;

    fn run(self, call: &Call) -> Result<Inventory> {
        let Committed { outcome: batteries, revision } = self.namespace.cell(call)?.batteries()?;
        Ok(Inventory { namespace: self.namespace.0, count: batteries.len(), batteries, revision })
    }
}

/// Remove a battery's rules from a cell. Your own facts stay, and so do the batteries that it required.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remove {
    #[serde(default)]
    pub namespace: Namespace,
    /// The battery.
    pub id: String,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Remove {
    const ABOUT: About = About::new("batteries.remove", "Remove a battery", Effect::Removes).optional();
    type Output = Committed<Removal>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.namespace.cell_at(call, self.expected_revision)?.uninstall(&self.id)
    }
}

/// Try each of a battery's predicates on a cell's data, with every argument open, and list the facts that it lacks.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Validate {
    #[serde(default)]
    pub namespace: Namespace,
    /// The battery.
    pub id: String,
    /// Also give the certificate of each query.
    #[serde(default)]
    pub produce_ctc: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Validation {
    /// `pass`, `partial`, `fail` or `not_installed`.
    pub overall: &'static str,
    pub pass_count: usize,
    pub fail_count: usize,
    pub predicate_count: usize,
    pub predicates: Vec<Trial>,
    /// The key and required inputs of which the cell has no fact.
    pub missing_facts: Vec<String>,
    pub recommendations: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Trial {
    pub predicate: String,
    /// `pass`, `no_data`, `needs_arguments`, `not_loaded` or `error`.
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<cells_cell::CertificateRef>,
}

/// Asks for one answer, briefly: an open call may have no end.
fn try_goal(call: &Call, cell: &Cell<'_>, goal: Term) -> Result<cells_cell::Answers> {
    let usual = call.state.cells.settings().limits;
    let limits = Some(Limits { steps: usual.steps.min(20_000_000), ..usual });
    cell.query(&Query { read_only: true, limit: Some(1), limits, ..Query::new(goal) })
}

impl Validate {
    fn try_export(&self, call: &Call, cell: &Cell<'_>, Export { predicate, .. }: &Export) -> Result<Trial> {
        let goal = Term::build(|out| {
            out.callable(&predicate.name, predicate.arity as usize);
            (0..predicate.arity).for_each(|number| out.var(number));
        });
        let trial = |status, message, certificate| Trial {
            predicate: predicate.to_string(),
            status,
            message,
            certificate,
        };
        let is_unbound = |error: &Error| {
            error.details.get("term").is_some_and(|it| it.to_string().contains("instantiation_error"))
        };
        Ok(match try_goal(call, cell, goal) {
            Ok(answers) => {
                let status = if answers.rows.is_empty() { "no_data" } else { "pass" };
                trial(status, None, answers.certificate.filter(|_| self.produce_ctc))
            }
            Err(error) => match error.code {
                Code::Exception if is_unbound(&error) => trial("needs_arguments", None, None),
                Code::UnknownPredicate => trial("not_loaded", Some(error.to_string()), None),
                Code::Exception | Code::LimitExceeded | Code::Forbidden => {
                    trial("error", Some(error.to_string()), None)
                }
                _ => return Err(error),
            },
        })
    }
}

impl Tool<Services> for Validate {
    const ABOUT: About =
        About::new("batteries.validate", "Try a battery on a cell's data", Effect::Reads).optional();
    type Output = Validation;

    fn run(self, call: &Call) -> Result<Validation> {
        let (cell, battery) = (self.namespace.cell(call)?, call.state.batteries.find(&self.id)?);
        let installed = cell.batteries()?.outcome.into_iter().find(|it| it.id == battery.id);
        let mut found = Validation { overall: "not_installed", ..Validation::default() };
        match installed {
            None if system::module(&battery.id).is_none() => {
                found.recommendations.push(format!("install `{}` with batteries.install_many", battery.id));
                return Ok(found);
            }
            Some(old) if old.version != battery.version => {
                found.recommendations.push(format!("install it again for version {}", battery.version));
            }
            _ => {}
        }
        for export in battery.exports.iter().filter(|export| battery.provides(&export.predicate)) {
            found.predicates.push(self.try_export(call, &cell, export)?);
        }
        let is_needed = |it: &&Input| {
            matches!(&*it.presence, "key" | "required")
                && matches!(&*it.kind, "attribute" | "relation" | "metric")
                && !it.name.contains('<')
        };
        for Input { role, kind, name, note, .. } in battery.inputs.iter().filter(is_needed) {
            let fact = format!("{kind}({role}, {name}, _)");
            if try_goal(call, &cell, Term::compound(kind, [Term::var(0), Term::atom(name), Term::var(1)]))?
                .rows
                .is_empty()
            {
                found.recommendations.push(format!("no {fact} is stored: {note}"));
                found.missing_facts.push(fact);
            }
        }
        let count =
            |statuses: &[&str]| found.predicates.iter().filter(|it| statuses.contains(&it.status)).count();
        (found.pass_count, found.fail_count) = (count(&["pass"]), count(&["no_data", "not_loaded", "error"]));
        found.predicate_count = found.predicates.len();
        found.overall = match (found.pass_count, found.fail_count) {
            (0, 1..) => "fail",
            (_, 0) if found.missing_facts.is_empty() => "pass",
            _ => "partial",
        };
        Ok(found)
    }
}
