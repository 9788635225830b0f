//! `cells why`: the proof of a goal, or why it has none.

use std::process::ExitCode;

use cells_platform::Result;
use cells_platform::tools::logic::{Explain, Form, Namespace};
use clap::Args;
use serde_json::Value;

use crate::args::{Format, LimitOptions, binding};
use crate::commands::Session;
use crate::{NO_ANSWER, diagnostic, output};

#[derive(Args)]
pub struct Why {
    /// The cell
    namespace: String,
    /// A Prolog goal. With variables, its first answer is explained
    #[arg(allow_hyphen_values = true)]
    goal: String,
    /// Give a variable a value: JSON if it is JSON, and otherwise an atom
    #[arg(long, value_name = "NAME=VALUE", value_parser = binding)]
    bind: Vec<(String, Value)>,
    /// Assume this fact or rule
    #[arg(long, value_name = "CLAUSE")]
    given: Vec<String>,
    /// Hide the clauses that match
    #[arg(long, value_name = "PATTERN")]
    without: Vec<String>,
    /// Explain at an earlier revision
    #[arg(long, value_name = "WHEN")]
    as_of: Option<String>,
    /// The most levels to show [default: 50]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Print a Graphviz graph
    #[arg(long, visible_alias = "graphviz", conflicts_with = "json")]
    dot: bool,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    limits: LimitOptions,
}

pub fn run(why: Why) -> Result<ExitCode> {
    let explanation = Session::open(why.limits)?.run(Explain {
        namespace: Namespace(why.namespace),
        prolog: why.goal,
        bindings: why.bind.into_iter().collect(),
        given: why.given.into_iter().map(Into::into).collect(),
        without: why.without.into_iter().map(Into::into).collect(),
        as_of: why.as_of.map(Into::into),
        depth: why.depth,
        format: match (why.format.json, why.dot) {
            (true, _) => Form::Json,
            (_, true) => Form::Graphviz,
            _ => Form::Text,
        },
    })?;
    match explanation.text.as_ref().or(explanation.graphviz.as_ref()) {
        None => output::json(&explanation)?,
        Some(drawing) => {
            output::line(drawing.trim_end())?;
            if let Some(goal) = &explanation.withheld {
                diagnostic::note(format_args!(
                    "{goal} was not called, and is taken to fail: a query may differ"
                ));
            } else if !explanation.complete {
                diagnostic::note("part of the explanation is left out: ask about a goal that is marked so");
            }
        }
    }
    Ok(if explanation.holds == Some(true) { ExitCode::SUCCESS } else { NO_ANSWER.into() })
}
