//! Running a cell's tests.

use cells_cell::{Merge, Operation, Proposal, TestReport, Text};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tools::logic::Namespace;
use crate::{Call, Services, TextFile};

/// Run a cell's tests, and give the failures and which rules no test reached. A test is a rule in the style of
/// plunit: "test(late) :- \+ may_refund(o17, _)." or "test(sum, true(X =:= 5)) :- total(o1, X)." Changes nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    pub namespace: Namespace,
    /// More tests or rules, for this call only.
    pub prolog: Option<String>,
    /// Files to try as if they were loaded. Only a host names them.
    #[serde(skip)]
    pub files: Vec<std::path::PathBuf>,
}

impl Tool<Services> for Test {
    const ABOUT: About = About::new("release.test", "Run a cell's tests", Effect::Depends).optional();
    type Output = TestReport;

    fn run(self, call: &Call) -> Result<TestReport> {
        let file = |path: &std::path::PathBuf| {
            let TextFile { text, name, .. } = TextFile::read(path)?;
            let source = Some(TextFile::source(path));
            Ok(Text { text, file: Some(name), source, merge: Merge::Replace, ..Text::default() })
        };
        let given = self.prolog.map(|text| Ok(Text { text, ..Text::default() }));
        let texts = self.files.iter().map(file).chain(given).map(|text| text.map(Operation::Constrain));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let cell = call.state.cells.cell(call.caller, &self.namespace.0)?;
        let view = cell.head()?;
        if view.revision() == 0 && texts.is_empty() {
            return Err(Error::new(
                Code::UnknownCell,
                format!("there is no cell `{}` to test", self.namespace.0),
            ));
        }
        cell.scratch().trial(&view, &Proposal::Operations(texts))?.test()
    }
}
