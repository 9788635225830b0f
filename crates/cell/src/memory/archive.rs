//! An export carries its sources in comments, which any other Prolog passes over.
//!
//! A line `%@ [{"source": …, "author": …, "time": …, "expires": …}]` holds for the clauses that follow it.

use std::sync::Arc;

use cells_store::{Draft, Held, Source};
use cells_syntax::TermRef;
use serde::{Deserialize, Serialize};

use super::{invalid, time_text};
use crate::write::{Part, Transaction};
use crate::{Added, Result};

const TITLE: &str = "% Logic Cells export, format 1.";
const MARK: &str = "%@ ";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    source: String,
    author: String,
    time: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    expires: Option<String>,
}

pub fn is_archive(text: &str) -> bool {
    text.starts_with(TITLE)
}

/// Writes the comments of an export.
#[derive(Default)]
pub struct Annotator(Vec<Source>);

impl Annotator {
    pub fn heading() -> String {
        format!(
            "{TITLE} A line that starts with %@ gives the sources of what follows.\n:- encoding(utf8).\n\n"
        )
    }

    /// The line that goes before a clause, if it is not held as the last one was.
    pub fn before(&mut self, held: &Held) -> Option<String> {
        (self.0 != held.sources).then(|| {
            self.0.clone_from(&held.sources);
            let written = self.0.iter().map(|Source { name, author, time, expires }| Written {
                source: name.clone(),
                author: author.clone(),
                time: time_text(*time),
                expires: expires.map(time_text),
            });
            format!("{MARK}{}\n", serde_json::json!(written.collect::<Vec<_>>()))
        })
    }
}

/// How an export's clauses are held, each from an offset in their part on.
#[derive(Default)]
pub struct Holders(Vec<(usize, Arc<Held>)>);

impl Holders {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes in the text between two clauses.
    pub fn read(&mut self, comments: &str, offset: usize) -> Result<()> {
        let Some(line) = comments.lines().rev().find_map(|line| line.strip_prefix(MARK)) else {
            return Ok(());
        };
        let time = |text: &str| text.parse().ok().map(jiff::Timestamp::as_microsecond);
        let source = |it: Written| {
            let expires = it.expires.map_or(Some(None), |end| time(&end).map(Some))?;
            Some(Source { name: it.source, author: it.author, time: time(&it.time)?, expires })
        };
        let written = serde_json::from_str::<Vec<Written>>(line).ok().filter(|all| !all.is_empty());
        let sources = written.and_then(|all| all.into_iter().map(source).collect());
        let sources =
            sources.ok_or_else(|| invalid("the `%@` line above this clause does not list its sources"))?;
        self.0.push((offset, Arc::new(Held { sources, note: Vec::new() })));
        Ok(())
    }
}

impl Transaction<'_> {
    /// Adds an export's clauses under their own sources. `importer` holds those that have none.
    pub fn add_archived(&mut self, part: &Part, importer: Source, added: &mut Added) -> Result<()> {
        let mut held = &Arc::new(Held { sources: vec![importer], note: Vec::new() });
        let (mut before, mut holders, mut offset) =
            (self.draft.view().draft(), part.holders.0.iter().peekable(), 0);
        for clause in part.clauses() {
            while let Some((_, next)) = holders.next_if(|(start, _)| *start <= offset) {
                held = next;
            }
            offset += clause.bytes().len();
            match self.adopt_clause(&mut before, clause, held)? {
                true => added.asserted_count += 1,
                false => added.already_known += 1,
            }
        }
        Ok(())
    }

    /// Appends a clause as it was held elsewhere, and says so. If it was there `before`, it only gains the sources.
    pub(super) fn adopt_clause(
        &mut self,
        before: &mut Draft,
        clause: TermRef<'_>,
        held: &Arc<Held>,
    ) -> Result<bool> {
        let is_new = before.view().revision() == 0 || before.find(clause)?.is_empty();
        if is_new {
            self.draft.append_held(clause, held)?;
            return Ok(true);
        }
        let copies = self.draft.find(clause)?;
        for source in &held.sources {
            // A hold that the source has already is not cut short.
            let outlasts = |known: &Source| {
                known.name == source.name
                    && known.expires.is_none_or(|end| source.expires.is_some_and(|own| own <= end))
            };
            if !copies.iter().flat_map(|copy| &copy.held.sources).any(outlasts) {
                self.draft.assert(clause, source)?;
            }
        }
        Ok(false)
    }
}
