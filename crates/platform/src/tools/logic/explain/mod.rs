//! `logic.explain`: runs the explainer, which is Prolog (`explain.pl` in the engine's library), and shows its result.

mod draw;
mod read;

use cells_cell::{self as cell, Prolog};
use cells_gateway::{About, Budget, Code, Effect, Error, Result, Tool, to_json};
use cells_syntax::{Parsed, Term};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Clauses, Namespace, Query};
use crate::{Call, Services};

/// The deepest level of a proof that is shown. Each takes two levels of JSON, of which parsers allow 128.
const DEEPEST: usize = 50;

/// Show why a goal holds: its proof, and the facts that it rests on with their sources. If it does not hold,
/// show why not: the furthest condition that each rule failed on, with its values. Changes nothing.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Explain {
    pub namespace: Namespace,
    /// A goal, such as "may_refund(o17)". With variables, its first answer is explained.
    pub prolog: String,
    /// Values for variables of the goal.
    pub bindings: Map<String, Value>,
    /// Facts or rules to assume.
    #[schemars(with = "Clauses")]
    pub given: Vec<Value>,
    /// Patterns of facts or rules to hide.
    #[schemars(with = "Clauses")]
    pub without: Vec<Value>,
    /// Explain at an earlier revision, time or snapshot.
    pub as_of: Option<super::Moment>,
    /// "json" (the default), "text" for a short tree to read, or "graphviz".
    #[schemars(with = "String")]
    pub format: Form,
    /// The most levels to show, up to 50.
    pub depth: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    #[default]
    Json,
    Text,
    Graphviz,
}

#[derive(Debug, Default, Serialize)]
pub struct Explanation {
    /// As it was asked.
    pub goal: String,
    /// `None` where it depends on a call that was withheld.
    pub holds: Option<bool>,
    /// The values of the goal's variables in the answer that is explained.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub answer: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Step>,
    /// The facts that the proof rests on, in order of first use, however deep they lie.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facts: Option<Vec<Fact>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_not: Option<Vec<Unmet>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graphviz: Option<String>,
    /// The first call that was not made because it could have an effect. It is taken to have failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<String>,
    /// False if anything is left out.
    pub complete: bool,
    pub revision: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A goal of several parts.
    Goal,
    Rule,
    Fact,
    Builtin,
    /// The goal has no proof.
    Negation,
    Aggregate,
    /// A change that was only simulated.
    Effect,
    /// Its proof is shown earlier.
    Repeated,
    /// It holds, and its proof is left out.
    CutOff,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub goal: String,
    pub kind: Kind,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Step>,
}

/// The stored clause that was used. One that was only assumed has no handle and no source.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Origin {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handle: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Fact {
    pub fact: String,
    #[serde(flatten)]
    pub origin: Origin,
}

/// The furthest condition that a rule failed on. A rule with branches has one for each.
#[derive(Debug, Default, Serialize)]
pub struct Unmet {
    /// Such as `needs Days =< 30, Days is 34`.
    pub message: String,
    #[serde(flatten)]
    pub origin: Origin,
    /// The conditions before it, which held.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held: Vec<String>,
    /// The condition as the rule has it, and as it was called.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub condition: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub goal: String,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub values: Map<String, Value>,
    /// Facts that nearly match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<String>,
    /// Why the condition's own rules fail.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<Unmet>,
    /// For a negation, the proof of what should not hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proof: Vec<Step>,
}

impl Tool<Services> for Explain {
    const ABOUT: About = About::new("logic.explain", "Show why, or why not", Effect::Reads);
    type Output = Explanation;

    fn run(self, call: &Call) -> Result<Explanation> {
        self.within(call, call.budget)
    }
}

impl Explain {
    /// For another tool, which shows only part of it.
    pub(super) fn whole(self, call: &Call) -> Result<Explanation> {
        self.within(call, Budget::UNLIMITED)
    }

    fn within(self, call: &Call, budget: Budget) -> Result<Explanation> {
        let Self { namespace, prolog, bindings, given, without, as_of, format, depth } = self;
        if prolog.trim().is_empty() {
            return Err(Error::new(Code::InvalidArgument, "logic.explain needs a goal in `prolog`"));
        }
        let cell = namespace.cell(call)?;
        let Parsed { term, mut names } =
            cell.syntax()?.read(&prolog).map_err(|error| Error::syntax(error, None))?;
        let goal = term.as_ref().matches("?-").map_or(term.as_ref(), |[goal]| goal);
        let question = Term::compound("explanation_of", [goal, Term::var(names.len() as u32).as_ref()]);
        // No variable of the goal can have this name.
        names.push("explanation".into());
        let query = Query { prolog: Some(prolog.clone()), bindings, given, without, ..Query::default() };
        let mut query = cell::Query {
            goal: Prolog::Term(question, names),
            limit: Some(1),
            read_only: true,
            ..query.into_request(Self::ABOUT.name)?
        };
        super::query::look_back(&mut query, &cell, as_of.as_ref())?;
        let answers = cell.query(&query)?;
        answers.calls.require_success("explanation")?;

        let reading = read::Reading::new(&cell, &answers)?;
        let mut depth = depth.unwrap_or(DEEPEST).clamp(1, DEEPEST);
        loop {
            let explanation =
                draw::in_form(reading.explanation(prolog.trim().trim_end_matches('.'), depth), format);
            if depth == 1 || budget.beside(&to_json(&explanation)) != Some(0) {
                return Ok(explanation);
            }
            depth = depth * 2 / 3;
        }
    }
}
