//! `logic.hydrate`: the clauses that bear most on a goal or a question, within a budget of tokens.

use std::collections::BTreeMap;

use cells_gateway::{About, Code, Effect, Error, Result, Tool, estimate_tokens};
use cells_semantic::phrase;
use cells_syntax::{Syntax, Term};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::explain::{Origin, Step, Unmet};
use super::search::check_words;
use super::{Explain, Namespace, exactly_one};
use crate::language::{Effort, Ranking};
use crate::{Call, Services};

const LARGEST_BUDGET: usize = 200_000;

/// Get the facts and rules that matter most to a goal or a question, as Prolog text within a budget of tokens:
/// first what the goal depends on, then near neighbours, then a note of what was left out. Changes nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Hydrate {
    pub namespace: Namespace,
    /// A goal, such as "final_price(o7, P)".
    pub prolog: Option<String>,
    /// In place of prolog: a question or a subject, in words.
    pub question: Option<String>,
    /// The most tokens of context. Default: 2000.
    #[schemars(range(min = 1, max = LARGEST_BUDGET))]
    pub budget: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Hydrated {
    pub context: String,
    /// By `cl100k_base`.
    pub tokens: usize,
    pub clauses: usize,
    pub left_out: LeftOut,
    /// Why a goal's proof was not used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unproved: Option<String>,
    #[serde(flatten)]
    pub ranking: Ranking,
    pub revision: u64,
}

#[derive(Debug, Serialize)]
pub struct LeftOut {
    /// For each predicate that the answer may depend on, how many of its clauses.
    pub relevant: BTreeMap<String, usize>,
    pub other: usize,
}

impl Tool<Services> for Hydrate {
    const ABOUT: About = About::new("logic.hydrate", "Get context within a budget", Effect::Reads).optional();
    type Output = Hydrated;

    fn run(self, call: &Call) -> Result<Hydrated> {
        let budget = self.budget.unwrap_or(2000);
        if !(1..=LARGEST_BUDGET).contains(&budget) {
            return Err(Error::new(
                Code::InvalidArgument,
                format!("`budget` is from 1 to {LARGEST_BUDGET} tokens"),
            ));
        }
        let syntax = self.namespace.cell(call)?.syntax()?;
        let (goal, words, proof) = match (self.prolog, self.question) {
            (Some(prolog), None) => {
                let goal = syntax.read(&prolog).map_err(|error| Error::syntax(error, None))?.term;
                let goal = goal.as_ref().matches("?-").map_or(goal.as_ref(), |[goal]| goal).to_term();
                let words = phrase(goal.as_ref(), &[]);
                (Some(goal), words, proof(call, &self.namespace, prolog, &syntax)?)
            }
            (None, Some(question)) => {
                check_words("question", &question).map(|()| (None, question, Ok(Vec::new())))?
            }
            _ => return Err(exactly_one(Self::ABOUT.name, "`prolog` and `question`")),
        };
        self.namespace.look_up(call, &words, Effort::Brief, |lookup| {
            // A clause takes two tokens at least, and some are passed over.
            let (index, most) = (lookup.index, budget / 2 + 100);
            let relevant = match &goal {
                Some(goal) => index.relevant_to_goal(goal.as_ref(), lookup.question, most),
                None => index.relevant_to_question(lookup.question, most),
            };
            let proved = proof.iter().flatten().filter_map(|clause| index.find(clause.as_ref()));
            let clauses =
                proved.chain(relevant.clauses).map(|id| Ok::<_, Error>((id, lookup.text(id, &syntax)?)));
            // The gateway would cut a longer context at the end, where its note is.
            let mut room = call.budget.beside(&Value::Null).map_or(usize::MAX, |room| room * 3 / 4);
            let fits = |clause: &Result<(_, String)>| {
                let left = room.checked_sub(clause.as_ref().map_or(0, |(_, text)| estimate_tokens(text) + 2));
                left.inspect(|left| room = *left).is_some()
            };
            let context = index.pack(clauses.filter(fits), &relevant.topics, budget)?;
            Ok(Hydrated {
                context: context.text,
                tokens: context.tokens,
                clauses: context.clauses,
                left_out: LeftOut { relevant: context.needed, other: context.others },
                unproved: proof.as_ref().err().cloned(),
                revision: lookup.view.revision(),
                ranking: lookup.ranking.clone(),
            })
        })
    }
}

/// The clauses that the goal's first proof or its failure rests on, or why there is neither.
fn proof(
    call: &Call,
    namespace: &Namespace,
    prolog: String,
    syntax: &Syntax,
) -> Result<Result<Vec<Term>, String>> {
    let explanation =
        match (Explain { namespace: namespace.clone(), prolog, ..Explain::default() }).whole(call) {
            Ok(explanation) => explanation,
            // The rules of a goal that goes wrong are what its reader needs.
            Err(error) if matches!(error.code, Code::Exception | Code::LimitExceeded) => {
                return Ok(Err(error.message.clone()));
            }
            Err(error) => return Err(error),
        };
    let (mut origins, mut steps): (Vec<&Origin>, Vec<&Step>) =
        (Vec::new(), explanation.proof.iter().collect());
    let mut texts: Vec<&String> = explanation.facts.iter().flatten().map(|fact| &fact.fact).collect();
    let mut unmet: Vec<&Unmet> = explanation.why_not.iter().flatten().rev().collect();
    while let Some(condition) = unmet.pop() {
        origins.push(&condition.origin);
        texts.extend(condition.held.iter().chain(&condition.similar));
        steps.extend(&condition.proof);
        unmet.extend(condition.because.iter().rev());
    }
    while let Some(step) = steps.pop() {
        origins.push(&step.origin);
        steps.extend(step.children.iter().rev());
    }
    let rules = origins.into_iter().filter_map(|origin| origin.rule.as_ref());
    Ok(Ok(texts.into_iter().chain(rules).filter_map(|text| Some(syntax.read(text).ok()?.term)).collect()))
}
