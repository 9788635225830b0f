//! Whole programs and tables in, and whole cells out.

use std::collections::BTreeMap;
use std::io::Write;

use cells_cell::{Added, Cell, Committed, ExportMark, ExportPart, Progress, Warning};
use cells_formats::{DateOrder, Options, Type};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, fitting_prefix, most_bytes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ExpectedRevision, Namespace, Ttl, exactly_one, foreign_cursor};
use crate::input::{Joined, join};
use crate::{Call, FileFormat, Input, Preview, Services};

/// Load a whole Prolog program, such as the text that logic_export gives, or a table or JSON: in order, and with
/// duplicates kept. One bad clause or row stores nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Import {
    pub namespace: Namespace,
    /// The text of a program.
    pub prolog: Option<String>,
    /// In place of prolog: the text of a table or of JSON.
    pub data: Option<String>,
    /// For data: "csv", "tsv", "json" or "jsonl".
    #[schemars(with = "Option<String>")]
    pub format: Option<FileFormat>,
    /// The predicate that the rows become.
    pub predicate: Option<String>,
    /// In place of predicate: the column that names each row's entity. The others become attributes.
    pub entity: Option<String>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// What separates fields.
    pub delimiter: Option<char>,
    /// The decimal mark: "." or ",".
    pub decimal: Option<char>,
    /// "dmy" or "mdy", for dates such as 03/05/2027.
    #[schemars(with = "Option<String>")]
    pub dates: Option<DateOrder>,
    /// Types not to infer, such as {"zip": "text"}: text, integer, float or boolean.
    #[schemars(with = "serde_json::Map<String, Value>")]
    pub types: BTreeMap<String, Type>,
    /// A name for it. Importing under the same name again replaces what it held.
    pub source: Option<String>,
    pub ttl: Ttl,
    pub expected_revision: ExpectedRevision,
}

#[derive(Debug, Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub added: Added,
    /// What tables and JSON became.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Preview>,
}

impl Tool<Services> for Import {
    const ABOUT: About = About::new("logic.import", "Load a program or a table", Effect::Changes);
    type Output = Committed<Imported>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let (text, format) = match (self.prolog, self.data, self.format) {
            (Some(text), None, None | Some(FileFormat::Prolog)) => (text, FileFormat::Prolog),
            (None, Some(text), Some(format)) => (text, format),
            _ => return Err(exactly_one(Self::ABOUT.name, "`prolog`, and `data` with its `format`")),
        };
        let Self { predicate, entity, header, delimiter, decimal, dates, types, .. } = self;
        let options = Options { predicate, entity, header, delimiter, decimal, dates, types, sheet: None };
        let input = Input::parse(text, format, "", None, self.source, &options)?;
        load(&self.namespace.cell_at(call, self.expected_revision)?, vec![input], self.ttl, &|_| ())
    }
}

/// [`Import`] for a local caller who has read the files: all of them or none, with progress.
pub struct Load<'a> {
    pub namespace: Namespace,
    pub files: Vec<Input>,
    pub ttl: Ttl,
    pub expected_revision: ExpectedRevision,
    pub progress: &'a dyn Fn(Progress),
}

impl Tool<Services> for Load<'_> {
    const ABOUT: About = Import::ABOUT;
    type Output = Committed<Imported>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        load(&self.namespace.cell_at(call, self.expected_revision)?, self.files, self.ttl, self.progress)
    }
}

fn load(
    cell: &Cell<'_>,
    inputs: Vec<Input>,
    ttl: Ttl,
    progress: &dyn Fn(Progress),
) -> Result<Committed<Imported>> {
    let Joined { mut texts, tables, notes } = join(inputs, cell)?;
    texts.iter_mut().for_each(|text| text.ttl = ttl.duration());
    let Committed { outcome: mut added, revision } = cell.load(&texts, progress)?;
    added.warnings.extend(notes.into_iter().map(Warning::of_table));
    Ok(Committed { outcome: Imported { added, tables }, revision })
}

/// Get all of a cell as Prolog text. If `complete` is false, follow `cursor` and join the pages.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Export {
    pub namespace: Namespace,
    /// Leave out the comments that hold each clause's sources and expiry.
    pub plain: bool,
    /// From the last reply, to get the next page.
    pub cursor: Option<String>,
}

impl Tool<Services> for Export {
    const ABOUT: About = About::new("logic.export", "Get a cell as Prolog text", Effect::Reads);
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let resumed =
            self.cursor.map(|cursor| Resumed::read(&cursor).ok_or_else(foreign_cursor)).transpose()?;
        let (after, start) = resumed.as_ref().map_or((None, 0), |it| (it.after, it.offset));
        let room = call.budget.beside(&Value::Null);
        let enough = room.map_or(usize::MAX, most_bytes).saturating_add(start);
        let ExportPart { text, marks, revision } =
            self.namespace.cell(call)?.export_part(self.plain, after, enough)?;
        if resumed.is_some_and(|it| it.revision != revision) {
            let error =
                Error::new(Code::Conflict, "the cell has changed since the first page of this export");
            return Err(error.hint("start again without the cursor"));
        }
        let rest = text.get(start..).ok_or_else(foreign_cursor)?;
        let mut page = room.map_or(rest, |room| fitting_prefix(rest, room));
        if page.len() < rest.len() {
            page = page.rfind(".\n").map_or(page, |last_clause_end| &page[..last_clause_end + 2]);
        }
        let cursor = (page.len() < rest.len()).then(|| {
            let end = start + page.len();
            let last = marks.into_iter().rfind(|(bytes, _)| *bytes <= end);
            let (bytes, after) = last.map_or((0, after), |(bytes, mark)| (bytes, Some(mark)));
            Resumed { revision, after, offset: end - bytes }.to_string()
        });
        Ok(json!({"prolog": page, "complete": cursor.is_none(), "cursor": cursor, "revision": revision}))
    }
}

/// Where an export goes on: so many bytes after a clause, or after the start.
struct Resumed {
    revision: u64,
    offset: usize,
    after: Option<ExportMark>,
}

impl Resumed {
    fn read(cursor: &str) -> Option<Self> {
        let Some((start, mark)) = cursor.split_once('@') else {
            return read_cursor(cursor).map(|(revision, offset)| Self { revision, offset, after: None });
        };
        let ((revision, offset), (predicate, position)) = (read_cursor(start)?, mark.split_once(':')?);
        let after = Some(ExportMark { predicate: predicate.parse().ok()?, position: position.parse().ok()? });
        Some(Self { revision, offset, after })
    }
}

impl std::fmt::Display for Resumed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.revision, self.offset)?;
        self.after.map_or(Ok(()), |mark| write!(f, "@{}:{}", mark.predicate, mark.position))
    }
}

/// The revision being read, and how much of it has been given.
pub(super) fn read_cursor(cursor: &str) -> Option<(u64, usize)> {
    let (revision, start) = cursor.split_once(':')?;
    Some((revision.parse().ok()?, start.parse().ok()?))
}

/// [`Export`] for a local caller, streamed. Gives the revision written.
pub struct ExportTo<'a> {
    pub namespace: Namespace,
    pub plain: bool,
    pub out: &'a mut dyn Write,
}

impl Tool<Services> for ExportTo<'_> {
    const ABOUT: About = Export::ABOUT;
    type Output = u64;

    fn run(self, call: &Call) -> Result<u64> {
        self.namespace.cell(call)?.export(self.out, self.plain)
    }
}
