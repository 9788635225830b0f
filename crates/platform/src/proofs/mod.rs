//! What the `call_tool` family asks for, as calls: inline, refused, or through the gateway.

mod arguments;
mod entities;

use cells_cell::{Answers, Prolog, Query, ToolReply, ToolRequest};
use cells_gateway::arguments::parse;
use cells_gateway::{About, Code, DEFAULT_NAMESPACE, Error, Result, Tool};
use cells_syntax::{Term, TermRef, View};
use serde_json::Value;

use crate::tools::logic;
use crate::{Call, Services, json};

type Reentry = cells_gateway::Reentry<Services>;

pub(crate) fn dispatch(proof: &Reentry, request: ToolRequest<'_>) -> Result<ToolReply> {
    match request {
        ToolRequest::Tool { tool, arguments } => {
            let (tool, arguments) = read(proof, tool, arguments)?;
            match inline(proof, tool, &arguments)? {
                Some(query) => Ok(ToolReply::Inline(query.into())),
                None => reply(proof, tool, &proof.call(tool, arguments)?),
            }
        }
        ToolRequest::Into { tool, arguments, namespace } => {
            let (namespace, (tool, arguments)) = (name(namespace, "cell")?, read(proof, tool, arguments)?);
            // Nothing is fetched that could not be stored.
            if proof.is_waiting(namespace) {
                return Err(Reentry::refusal("call_tool_into", namespace));
            } else if !proof.may_write() {
                return Err(Error::new(
                    Code::Forbidden,
                    "call_tool_into writes, and this query may only read",
                ));
            }
            let fetched = proof.call(tool, arguments)?;
            let value = json::to_term(&entities::store(proof, namespace, &fetched)?)?;
            Ok(with_value(value, provenance(proof, tool, &fetched)))
        }
        ToolRequest::Goal { namespace, goal, limit } => {
            let limit = match limit.view() {
                View::Atom("inf" | "infinite") => None,
                View::Int(limit @ 0..) => usize::try_from(limit).ok(),
                _ => {
                    return Err(Error::new(
                        Code::InvalidArgument,
                        format!("{limit} is no limit of solutions"),
                    ));
                }
            };
            let namespace = name(namespace, "cell")?;
            let answers = proof.pass(Solve { namespace, goal, limit })?;
            if answers.revision == 0 && answers.rows.is_empty() {
                return Err(Error::new(Code::UnknownCell, format!("there is no cell `{namespace}`")));
            } else if !answers.complete
                && answers.calls.failed.is_empty()
                && limit != Some(answers.rows.len())
            {
                return Err(Error::new(
                    Code::LimitExceeded,
                    "the goal has more solutions than one reply holds",
                ));
            }
            let certificate = answers.certificate.map(|certificate| certificate.id);
            Ok(ToolReply::Value {
                value: solutions(&answers.rows),
                certificate,
                failed: answers.calls.failed,
            })
        }
    }
}

fn name<'a>(term: TermRef<'a>, what: &str) -> Result<&'a str> {
    match term.view() {
        View::Atom(name) | View::String(name) => Ok(name),
        _ => Err(Error::new(Code::InvalidArgument, format!("the name of a {what} must be an atom"))),
    }
}

fn read<'a>(proof: &Reentry, tool: TermRef<'a>, arguments: TermRef<'_>) -> Result<(&'a str, Value)> {
    let tool = name(tool, "tool")?;
    Ok((tool, arguments::to_json(arguments, || proof.schema(tool))?))
}

/// The query to run in place, if the call is a plain one of the proof's own cell.
fn inline(proof: &Reentry, tool: &str, arguments: &Value) -> Result<Option<Query>> {
    let is_own = arguments["namespace"].as_str().unwrap_or(DEFAULT_NAMESPACE) == proof.cell();
    let found = is_own.then(|| proof.gateway().find(tool).ok()).flatten();
    let Some(tool) = found.filter(|tool| tool.about.name == logic::Query::ABOUT.name) else {
        return Ok(None);
    };
    let arguments = proof.gateway().declared(tool, arguments.clone())?;
    let is_plain =
        |name: &String| ["namespace", "prolog", "patterns", "bindings", "limit"].contains(&&**name);
    if !arguments.keys().all(is_plain) {
        return Ok(None);
    }
    parse::<logic::Query>(tool.about.name, arguments)?.into_request(tool.about.name).map(Some)
}

fn reply(proof: &Reentry, tool: &str, reply: &Value) -> Result<ToolReply> {
    Ok(with_value(json::to_term(reply)?, provenance(proof, tool, reply)))
}

type Provenance = (Option<String>, Vec<cells_cell::FailedCall>);

fn with_value(value: Term, (certificate, failed): Provenance) -> ToolReply {
    ToolReply::Value { value, certificate, failed }
}

/// The certificate and the failed calls of a query that ran for the proof. Any other reply is only data.
fn provenance(proof: &Reentry, tool: &str, reply: &Value) -> Provenance {
    let is_logic = || proof.gateway().find(tool).is_ok_and(|tool| tool.about.name.starts_with("logic."));
    if (reply.get("certificate").is_none() && reply.get("revision").is_none()) || !is_logic() {
        return Provenance::default();
    }
    let of_batch = reply["results"].as_array().into_iter().flatten();
    let failed =
        std::iter::once(reply).chain(of_batch).filter_map(|it| it["tool_calls"]["failed"].as_array());
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let failed = failed.flatten().map(|call| cells_cell::FailedCall {
        tool: text(&call["tool"]),
        code: text(&call["code"]),
        message: text(&call["message"]),
    });
    (reply["certificate"]["id"].as_str().map(String::from), failed.collect())
}

/// `logic.query`, for a goal that is a term already and answers that stay terms.
struct Solve<'a> {
    namespace: &'a str,
    goal: TermRef<'a>,
    limit: Option<usize>,
}

impl Tool<Services> for Solve<'_> {
    const ABOUT: About = logic::Query::ABOUT;
    type Output = Answers;

    fn run(self, call: &Call) -> Result<Answers> {
        let goal = self.goal.renumbered();
        let names = (0..goal.as_ref().variable_bound()).map(|number| format!("V{number}").into()).collect();
        let query = Query { limit: self.limit, ..Query::new(Prolog::Term(goal, names)) };
        call.state.cells.cell(call.caller, self.namespace)?.query(&query)
    }
}

/// A list of the values of each row, with no variable shared between two rows.
fn solutions(rows: &[Term]) -> Term {
    let mut free = 0;
    Term::list(rows.iter().map(|row| {
        let first = free;
        free += row.as_ref().variable_bound();
        Term::list(row.as_ref().args()).as_ref().map_variables(|number, out| out.var(first + number))
    }))
}
