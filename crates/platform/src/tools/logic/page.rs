//! A query's answers as a reply: as many rows as the budget allows, and a cursor to the rest.

use cells_cell::Answers;
use cells_gateway::{Budget, to_json};
use cells_syntax::Term;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use crate::json::Json;

/// Serialises straight from the terms, so a million rows build no JSON value.
pub struct Page {
    pub answers: Answers,
    /// The goal that a question in words became.
    pub translated: Option<super::Translated>,
    shown: usize,
    /// The fields of the reply that do not depend on how many rows are shown.
    rest: Value,
}

impl Page {
    pub(crate) fn new(answers: Answers, budget: Budget) -> Self {
        let mut rest = json!({"output": answers.output, "revision": answers.revision});
        if let Some(diff) = &answers.diff {
            let rows = |rows| to_json(&Rows(&answers, rows));
            rest["diff"] = json!({"gained": rows(&diff.gained), "lost": rows(&diff.lost)});
        }
        if answers.asserted + answers.retracted > 0 {
            rest["asserted_count"] = answers.asserted.into();
            rest["retracted"] = answers.retracted.into();
        }
        if answers.superseded.count > 0 {
            rest["superseded"] = answers.superseded.facts.clone().into();
            rest["superseded_count"] = answers.superseded.count.into();
        }
        if let Some(cause) = &answers.upgraded {
            rest["upgraded"] = cause.as_str().into();
        }
        if !answers.tabled.is_empty() {
            rest["tabled"] = answers.tabled.iter().map(ToString::to_string).collect();
        }
        for (name, ids) in [("installed", &answers.installed), ("borrowed", &answers.borrowed)] {
            if !ids.is_empty() {
                rest[name] = ids.clone().into();
            }
        }
        if answers.calls.count > 0 {
            rest["tool_calls"] = to_json(&answers.calls);
        }
        if let Some(certificate) = &answers.certificate {
            rest["certificate"] = to_json(certificate);
        }
        // The rest is cut first: rows cut after the cursor is made would be skipped by the next page.
        budget.shared_by(2).fit(&mut rest);
        let shown = budget.page(&rest, answers.rows.iter().map(|row| Row(&answers, row)));
        Self { answers, translated: None, shown, rest }
    }

    /// Whether it is known that no answer follows those shown.
    pub fn is_complete(&self) -> bool {
        self.answers.complete && self.shown == self.answers.rows.len()
    }

    pub fn cursor(&self) -> Option<String> {
        if self.is_complete() { None } else { self.answers.cursor_after(self.shown) }
    }
}

impl Serialize for Page {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut reply = out.serialize_map(None)?;
        let cursor = self.cursor();
        reply.serialize_entry("results", &Rows(&self.answers, &self.answers.rows[..self.shown]))?;
        reply.serialize_entry("complete", &self.is_complete())?;
        reply.serialize_entry("cursor", &cursor)?;
        if cursor.is_none() && !self.is_complete() {
            let why = if !self.answers.calls.failed.is_empty() {
                "answers may be missing or wrong, since a tool call failed: see tool_calls.failed"
            } else if self.answers.calls.count > 0 {
                "more answers may exist, but a goal that calls a tool is not run again for them: narrow it"
            } else {
                "more answers may exist, but a goal that writes or that ran in a batch is not run \
                 again for them: read them with logic_ask"
            };
            reply.serialize_entry("hint", why)?;
        }
        let translated = to_json(&self.translated);
        for (name, value) in [&translated, &self.rest].into_iter().filter_map(Value::as_object).flatten() {
            reply.serialize_entry(name, value)?;
        }
        reply.end()
    }
}

struct Rows<'a>(&'a Answers, &'a [Term]);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.1.iter().map(|row| Row(self.0, row)))
    }
}

struct Row<'a>(&'a Answers, &'a Term);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let values = self.1.as_ref().args().map(|value| Json::new(value, &self.0.syntax));
        out.collect_map(self.0.variables.iter().zip(values))
    }
}
