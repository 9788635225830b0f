//! Several operations as one commit.

use cells_cell::{BATCH_LIMIT, Operation, Outcome};
use cells_gateway::arguments::parse;
use cells_gateway::{About, Code, Effect, Error, Result, Tool, to_json};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Assert, Constrain, ExpectedRevision, Forget, Namespace, Page, Query};
use crate::{Call, Services, spellings};

/// Run up to 20 operations on one cell, all or nothing. Each sees the writes of those before it. This is the way
/// to replace a fact or a rule: forget the old one and store the new.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    #[serde(default)]
    pub namespace: Namespace,
    /// Each has op (assert, constrain, forget or query) and that tool's parameters: [{"op": "forget", "pattern":
    /// "plan(dana, _)"}, {"op": "assert", "facts": ["plan(dana, pro)"]}].
    pub ops: Vec<Map<String, Value>>,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Batch {
    /// Reads the operations, and refuses any that policy would refuse alone.
    pub(crate) fn operations(self, call: &Call) -> Result<Vec<Operation>> {
        if self.ops.len() > BATCH_LIMIT {
            let message = format!("a batch has at most {BATCH_LIMIT} operations, not {}", self.ops.len());
            return Err(Error::new(Code::InvalidArgument, message).hint("one assert can hold many facts"));
        }
        let read = |(index, op)| operation(op, &format!("ops[{index}]"), &self.namespace);
        let operations: Vec<_> = self.ops.into_iter().enumerate().map(read).collect::<Result<_>>()?;
        for operation in &operations {
            call.check_part(match operation {
                Operation::Assert(_) => Assert::ABOUT,
                Operation::Constrain(_) => Constrain::ABOUT,
                Operation::Forget(_) => Forget::ABOUT,
                Operation::Query(_) => Query::ABOUT,
            })?;
        }
        Ok(operations)
    }
}

impl Tool<Services> for Batch {
    const ABOUT: About = About::new("logic.batch", "Do several things at once", Effect::Depends).by_commit();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let (namespace, expected) = (self.namespace.clone(), self.expected_revision);
        let operations = self.operations(call)?;
        let done = namespace.cell_at(call, expected)?.batch(&operations)?;
        let share = call.budget.shared_by(operations.len());
        let results = done.outcome.into_iter().map(|outcome| {
            let mut result = match outcome {
                Outcome::Added(added) => to_json(&added),
                Outcome::Forgotten(forgotten) => to_json(&forgotten),
                Outcome::Answers(answers) => to_json(&Page::new(*answers, share)),
            };
            share.fit(&mut result);
            result
        });
        Ok(json!({"results": results.collect::<Value>(), "revision": done.revision}))
    }
}

fn operation(mut arguments: Map<String, Value>, place: &str, namespace: &Namespace) -> Result<Operation> {
    let invalid = |why: &str| Error::bad_parameter(place, format!("{place}: {why}"));
    arguments.retain(|_, value| !value.is_null());
    if arguments.shift_remove("namespace").is_some_and(|own| own != namespace.0.as_str()) {
        return Err(invalid("a batch works on one cell, which its own `namespace` names"));
    }
    if arguments.contains_key("expected_revision") || arguments.contains_key("idempotency_key") {
        return Err(invalid("`expected_revision` and `idempotency_key` belong to the whole batch"));
    }
    let name = arguments.shift_remove("op");
    let name = spellings::operation(name.as_ref().and_then(Value::as_str).unwrap_or_default());
    spellings::respell(&format!("logic.{name}"), &mut arguments)?;
    Ok(match name {
        "assert" => Operation::Assert(parse::<Assert>(place, arguments)?.into_request()?),
        "constrain" => Operation::Constrain(parse::<Constrain>(place, arguments)?.into_request(place)?),
        "forget" => Operation::Forget(parse::<Forget>(place, arguments)?.into_request()?),
        "query" => Operation::Query(parse::<Query>(place, arguments)?.into_request(place)?),
        _ => return Err(invalid("`op` must be assert, constrain, forget or query")),
    })
}
