//! Whole programs, in and out, as Prolog text.

use std::io::Write;

use cells_cell::{Added, Committed, Merge, Progress, Text};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, fitting_prefix};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ExpectedRevision, Namespace, foreign_cursor};
use crate::{Call, Services, TextFile};

/// Load a whole Prolog program, such as the text that logic_export gives, as Prolog loads a file: in order, and
/// with duplicates kept. One bad clause stores nothing, and every error is listed.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    #[serde(default)]
    pub namespace: Namespace,
    /// The text of the program.
    pub prolog: String,
    /// A name for the program. Importing under the same name again replaces what it held.
    pub source: Option<String>,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Import {
    const ABOUT: About = About::new("logic.import", "Load a program", Effect::Changes);
    type Output = Committed<Added>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        cell.load(&[program(self.prolog, None, self.source)], &|_| ())
    }
}

/// [`Import`] for a local caller who has read the files: all of them or none, with progress.
pub struct Load<'a> {
    pub namespace: Namespace,
    pub files: Vec<TextFile>,
    pub expected_revision: ExpectedRevision,
    pub progress: &'a dyn Fn(Progress),
}

impl Tool<Services> for Load<'_> {
    const ABOUT: About = Import::ABOUT;
    type Output = Committed<Added>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let texts = self.files.into_iter().map(|file| program(file.text, Some(file.name), file.path));
        self.namespace.cell_at(call, self.expected_revision)?.load(&texts.collect::<Vec<_>>(), self.progress)
    }
}

fn program(text: String, file: Option<String>, source: Option<String>) -> Text {
    Text { text, file, merge: if source.is_some() { Merge::Replace } else { Merge::Append }, source }
}

/// Get all of a cell as Prolog text. If `complete` is false, follow `cursor` and join the pages.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Export {
    pub namespace: Namespace,
    /// From the last reply, to get the next page.
    pub cursor: Option<String>,
}

impl Tool<Services> for Export {
    const ABOUT: About = About::new("logic.export", "Get a cell as Prolog text", Effect::Reads);
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let resumed =
            self.cursor.map(|cursor| read_cursor(&cursor).ok_or_else(foreign_cursor)).transpose()?;
        let mut bytes = Vec::new();
        let revision = self.namespace.cell(call)?.export(&mut bytes)?;
        if resumed.is_some_and(|(begun, _)| begun != revision) {
            let error =
                Error::new(Code::Conflict, "the cell has changed since the first page of this export");
            return Err(error.hint("start again without the cursor"));
        }
        let (text, start) = (String::from_utf8_lossy(&bytes), resumed.map_or(0, |(_, start)| start));
        let rest = text.get(start..).ok_or_else(foreign_cursor)?;
        let mut page = call.budget.beside(&Value::Null).map_or(rest, |room| fitting_prefix(rest, room));
        if page.len() < rest.len() {
            page = page.rfind(".\n").map_or(page, |last_clause_end| &page[..last_clause_end + 2]);
        }
        let cursor = (page.len() < rest.len()).then(|| format!("{revision}:{}", start + page.len()));
        Ok(json!({"prolog": page, "complete": cursor.is_none(), "cursor": cursor, "revision": revision}))
    }
}

/// The revision being exported, and how many of its bytes have been given.
fn read_cursor(cursor: &str) -> Option<(u64, usize)> {
    let (revision, start) = cursor.split_once(':')?;
    Some((revision.parse().ok()?, start.parse().ok()?))
}

/// [`Export`] for a local caller, streamed. Gives the revision written.
pub struct ExportTo<'a> {
    pub namespace: Namespace,
    pub out: &'a mut dyn Write,
}

impl Tool<Services> for ExportTo<'_> {
    const ABOUT: About = Export::ABOUT;
    type Output = u64;

    fn run(self, call: &Call) -> Result<u64> {
        self.namespace.cell(call)?.export(self.out)
    }
}
