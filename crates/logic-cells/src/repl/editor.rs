//! Line editing: history, completion, and input that goes on over several lines.

use std::io::IsTerminal;

use cells_platform::{Code, Error, Result};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context};

use super::COMMANDS;
use crate::diagnostic;

pub struct Editor {
    lines: rustyline::Editor<Helper, DefaultHistory>,
    pub is_interactive: bool,
}

fn unreadable(cause: ReadlineError) -> Error {
    Error::new(Code::Io, format!("cannot read from the terminal: {cause}"))
}

impl Editor {
    pub fn open() -> Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let config = config.max_history_size(1000).map_err(unreadable)?.build();
        let is_interactive = std::io::stdin().is_terminal();
        if is_interactive {
            diagnostic::note("Type a goal, or :help.");
        }
        Ok(Self { lines: rustyline::Editor::with_config(config).map_err(unreadable)?, is_interactive })
    }

    /// Makes these lines the history.
    pub fn recall(&mut self, history: Vec<String>) -> Result<()> {
        self.lines.clear_history().map_err(unreadable)?;
        history
            .into_iter()
            .try_for_each(|line| self.lines.add_history_entry(line).map(drop))
            .map_err(unreadable)
    }

    /// The next input, or None at the end. `predicates`, as `name/arity`, are offered for completion.
    pub fn read(&mut self, namespace: &str, predicates: Vec<String>) -> Result<Option<String>> {
        self.lines.set_helper(Some(Helper { predicates }));
        match self.lines.readline(&format!("{namespace} ?- ")) {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(cause) => Err(unreadable(cause)),
        }
    }
}

struct Helper {
    predicates: Vec<String>,
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(&self, line: &str, end: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        if line.starts_with(":load ") {
            return FilenameCompleter::new().complete_path(line, end);
        }
        let start = line[..end].trim_end_matches(cells_syntax::chars::is_alphanumeric).len();
        if &line[..start] == ":" {
            let names = COMMANDS.iter().map(|(name, ..)| name).filter(|name| name.starts_with(&line[..end]));
            let pair = |name: &&str| Pair { display: name.to_string(), replacement: format!("{name} ") };
            return Ok((0, names.map(pair).collect()));
        }
        let matching = self.predicates.iter().filter(|predicate| predicate.starts_with(&line[start..end]));
        let pair = |predicate: &String| {
            let (name, arity) = predicate.rsplit_once('/')?;
            let replacement = if arity == "0" { name.into() } else { format!("{name}(") };
            Some(Pair { display: predicate.clone(), replacement })
        };
        Ok((start, matching.filter_map(pair).collect()))
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let goes_on = [",", ";", ":-", "->", "(", "["].iter().any(|end| context.input().ends_with(end));
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Hinter for Helper {
    type Hint = String;
}

impl Highlighter for Helper {}

impl rustyline::Helper for Helper {}
