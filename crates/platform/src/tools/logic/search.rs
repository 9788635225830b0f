//! `logic.search`: facts, rules, entities and predicates, by keywords and by meaning.

use cells_cell::clause_text;
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use cells_semantic::{Document, Id, Kind, Question};
use cells_store::Clause;
use cells_syntax::Syntax;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Namespace;
use crate::language::{Effort, Lookup, Ranking};
use crate::{Call, Services};

const MOST_RESULTS: usize = 1000;
const LONGEST_TEXT: usize = 16 << 10;

/// Find facts, rules, entities and predicates by keywords and by meaning, best first. Use it when you do not
/// know a cell's exact names. It gives the likeliest matches, and not all: for that, ask with logic_ask.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    #[serde(default)]
    pub namespace: Namespace,
    /// Any words, or a question.
    pub text: String,
    /// The most results. Default: 10.
    #[schemars(range(min = 1, max = MOST_RESULTS))]
    pub limit: Option<usize>,
    /// Only "fact", "rule", "entity" or "predicate".
    #[schemars(with = "Option<String>")]
    pub kind: Option<Kind>,
    /// Only "keywords" or "meaning". Default: both, if there is a model.
    #[schemars(with = "Option<String>")]
    pub ranking: Option<By>,
    /// First embed all that is new, however long that takes.
    #[serde(default)]
    pub wait: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum By {
    Keywords,
    Meaning,
}

#[derive(Debug, Serialize)]
pub struct Found {
    pub results: Vec<Hit>,
    #[serde(flatten)]
    pub ranking: Ranking,
    pub revision: u64,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    pub kind: Kind,
    /// As Prolog writes it.
    pub text: String,
    pub score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handle: Option<String>,
    /// How many an entity or a predicate has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clauses: Option<usize>,
}

impl Tool<Services> for Search {
    const ABOUT: About = About::new("logic.search", "Search by keywords and meaning", Effect::Reads);
    type Output = Found;

    fn run(self, call: &Call) -> Result<Found> {
        let limit = self.limit.unwrap_or(10);
        if !(1..=MOST_RESULTS).contains(&limit) {
            return Err(Error::new(Code::InvalidArgument, format!("`limit` is from 1 to {MOST_RESULTS}")));
        }
        check_words("text", &self.text)?;
        let syntax = self.namespace.cell(call)?.syntax()?;
        let effort = match self.ranking {
            Some(By::Keywords) => Effort::None,
            _ if self.wait => Effort::Whole,
            _ => Effort::Brief,
        };
        self.namespace.look_up(call, &self.text, effort, |mut lookup| {
            let mut question = lookup.question;
            if self.ranking == Some(By::Meaning) {
                if question.meaning.is_none() {
                    return Err(Error::new(Code::NoModel, lookup.ranking.note.unwrap_or_default()));
                }
                (question, lookup.ranking.ranking) =
                    (Question { keywords: None, ..question }, vec!["meaning"]);
            }
            let all = [Kind::Fact, Kind::Rule, Kind::Entity, Kind::Predicate];
            let found =
                lookup.index.search(question, self.kind.as_ref().map_or(&all, std::slice::from_ref), limit);
            let results =
                found.into_iter().map(|(id, score)| lookup.hit(id, score, &syntax)).collect::<Result<_>>()?;
            Ok(Found { results, revision: lookup.view.revision(), ranking: lookup.ranking })
        })
    }
}

pub(super) fn check_words(parameter: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() || text.len() > LONGEST_TEXT {
        let message = format!("`{parameter}` takes some words, and at most {} KiB", LONGEST_TEXT >> 10);
        return Err(Error::new(Code::InvalidArgument, message));
    }
    Ok(())
}

impl Namespace {
    pub(super) fn look_up<T>(
        &self,
        call: &Call,
        text: &str,
        effort: Effort,
        read: impl Fn(Lookup<'_>) -> Result<T>,
    ) -> Result<T> {
        self.cell(call)?;
        call.state.language.indexes.look_up(&self.scope(call), (text, effort), &call.caller.cancel, read)
    }

    pub(super) fn scope(&self, call: &Call) -> cells_store::Scope {
        cells_store::Scope::new(&call.caller.user, &call.caller.gateway, &self.0)
    }
}

impl Lookup<'_> {
    /// A document as Prolog text.
    pub(super) fn text(&self, id: Id, syntax: &Syntax) -> Result<String> {
        let (term, position) = match self.index.document(id) {
            Document::Clause { term, position, .. } => (term, *position),
            Document::Entity { name, .. } => return Ok(name.to_string()),
            Document::Topic { topic, .. } => return Ok(topic.to_string()),
            Document::Gone => return Ok(String::new()),
        };
        // The store knows what its author called the variables.
        let stored = match self.index.topic_of(id).map(|topic| self.index.document(topic)) {
            Some(Document::Topic { topic }) if !term.as_ref().is_ground() => {
                self.view.clause(&topic.predicate(), position)?
            }
            _ => None,
        };
        clause_text(
            &stored.unwrap_or_else(|| Clause { position, term: term.clone(), held: Default::default() }),
            syntax,
        )
    }

    fn hit(&self, id: Id, score: f32, syntax: &Syntax) -> Result<Hit> {
        let (handle, clauses) = match self.index.document(id) {
            Document::Clause { term, .. } => (Some(self.view.handle(term.as_ref())), None),
            _ => (None, Some(self.index.size_of(id))),
        };
        let (kind, score) =
            (self.index.kind(id).unwrap_or(Kind::Fact), (f64::from(score) * 1e3).round() / 1e3);
        Ok(Hit { kind, text: self.text(id, syntax)?, score, handle, clauses })
    }
}
