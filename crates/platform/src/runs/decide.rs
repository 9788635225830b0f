//! A choice among actions. Whoever chooses, only what is both offered and permitted stands.

use cells_cell::Query;
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use cells_syntax::WriteOptions;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::Then;
use super::contract::MODEL;
use super::read::MOST_ANSWERS;
use super::record::Ending;
use super::step::Step;
use super::{At, about, invalid, refused};
use crate::language::chat;
use crate::{Call, Services};

const ACTION: &str = "Action";
/// The model's own call is charged as it is made, so this entry of the journal is free.
const ASK_MODEL: About =
    About { cost: 0, ..About::new("run.choose", "Ask the model to choose", Effect::Reads) };

/// Choose one action, as a step of a run. Give the offers in `offers` or `offered_by`, and one chooser: `choice`,
/// `rule` or `model`. An action that is not both offered and permitted is refused.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decide {
    /// The run.
    pub run: String,
    /// From run.start or run.resume.
    #[serde(skip_serializing)]
    pub lease: Option<String>,
    /// A name for this step. Asking for a step again gives its recorded reply.
    pub step: String,
    /// The actions on offer.
    pub offers: Option<Vec<String>>,
    /// A goal of the run's cell, whose values of Action are the offers.
    pub offered_by: Option<String>,
    /// The caller's own choice.
    pub choice: Option<String>,
    /// A goal of the run's cell, whose first value of Action is the choice.
    pub rule: Option<String>,
    /// A question for the model endpoint, which is shown the permitted offers.
    pub model: Option<String>,
}

impl Step<'_> {
    fn actions(&mut self, goal: &str, limit: usize) -> Result<(Vec<String>, bool)> {
        let (answers, _) = self.observe(None, Query { limit: Some(limit), ..Query::new(goal) })?;
        let column = answers.variables.iter().position(|name| name == ACTION);
        let column = column.ok_or_else(|| invalid(format!("{goal} has no variable {ACTION}")))?;
        let values = answers.rows.iter().filter_map(|row| row.as_ref().args().nth(column));
        let written = |it| answers.syntax.write(it, &WriteOptions::QUOTED);
        Ok((
            values.map(|it| it.as_atom().map_or_else(|| written(it), String::from)).collect(),
            answers.complete,
        ))
    }
}

pub fn decision(choice: &str, permitted: &[String], by: &str) -> Result<Ending> {
    if !permitted.iter().any(|action| action == choice) {
        let message =
            format!("`{}` is not an offered, permitted action", &choice[..choice.floor_char_boundary(200)]);
        return Err(refused("not_permitted", message).with("permitted", permitted).with("by", by));
    }
    Ok(Ending::of(
        format!("{choice}, by the {by}"),
        json!({"action": choice, "by": by, "permitted": permitted}),
    ))
}

impl Decide {
    fn take(&self, step: &mut Step<'_>) -> Result<()> {
        let mut permitted = match (&self.offers, &self.offered_by) {
            (Some(offers), None) => offers.clone(),
            (None, Some(goal)) => match step.actions(goal, MOST_ANSWERS)? {
                (offers, true) => offers,
                _ => return Err(invalid(format!("{goal} offers {MOST_ANSWERS} actions or more"))),
            },
            _ => return Err(invalid("run.decide takes exactly one of `offers` and `offered_by`")),
        };
        let mut seen = std::collections::BTreeSet::new();
        permitted.retain(|action| step.contract.permits(action) && seen.insert(action.clone()));
        if permitted.is_empty() {
            return Err(refused("not_permitted", "no action on offer is among the run's effects"));
        }
        let (choice, by) = match (&self.choice, &self.rule, &self.model) {
            (Some(choice), None, None) => (choice.clone(), "caller"),
            (None, Some(goal), None) => {
                let undecided = || refused("not_permitted", format!("{goal} chose nothing"));
                (step.actions(goal, 1)?.0.pop().ok_or_else(undecided)?, "rule")
            }
            (None, None, Some(question)) => return ask_model(step, question, permitted),
            _ => return Err(invalid("run.decide takes exactly one of `choice`, `rule` and `model`")),
        };
        let ending = Ending { credits: step.mark.credits, ..decision(&choice, &permitted, by)? };
        step.save(Some(&step.run.cell()?.head()?), &ending)
    }
}

fn ask_model(step: &Step<'_>, question: &str, permitted: Vec<String>) -> Result<()> {
    if !step.contract.adapters.contains_key(MODEL) {
        return Err(Error::new(Code::NoModel, "no language model was set when the run started"));
    }
    step.require_credits("the model", 1)?;
    let task =
        format!("Choose exactly one of these actions: {}. Reply as {{\"action\": ...}}.", json!(permitted));
    let messages = [json!({"role": "system", "content": task}), json!({"role": "user", "content": question})];
    let schema = json!({
        "type": "object",
        "properties": {"action": {"type": "string", "enum": permitted}},
        "required": ["action"],
        "additionalProperties": false,
    });
    let ask = move |call: &Call| {
        let text = chat::complete(call, &messages, &schema)?;
        Ok(serde_json::from_str(&text).unwrap_or(Value::String(text)))
    };
    let dispatch = step.dispatching(Then::Decision { permitted }, 1)?;
    step.run.call.dispatch_work(ASK_MODEL, &dispatch, ask).map(drop)
}

impl Tool<Services> for Decide {
    const ABOUT: About = about("run.decide", "Choose an action, in a run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let at = At { run: &self.run, lease: self.lease.as_deref(), step: &self.step };
        at.take(call, "decide", &self, |step| self.take(step))
    }
}
