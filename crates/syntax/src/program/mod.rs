//! Program text as a stream of clauses, declarations and goals. Every loader reads through here.

mod clause;
mod conditional;
mod declaration;
mod libraries;

use std::collections::VecDeque;

pub use clause::{clause_parts, prepare_clause};
pub use declaration::declarations;
pub use libraries::{is_known_library, library_operators, names_known_libraries};

use crate::{
    Builder, Indicator, Properties, Reader, Span, Syntax, SyntaxError, Term, TermRef, Variables,
    error_message,
};
use clause::Modules;
use conditional::Sections;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item<'a> {
    /// A fact, `Head :- Body` or `Head => Body`, as [`prepare_clause`] leaves it.
    Clause(TermRef<'a>),
    /// One predicate of a declaration. `discontiguous` and `multifile` set no property.
    Declare(Indicator, Properties),
    /// An `op/3` or `set_prolog_flag/2` goal, which has been applied to the syntax.
    Syntax(TermRef<'a>),
    /// A goal to run once the text is loaded.
    Initialization(TermRef<'a>),
    /// Any other directive.
    Goal(TermRef<'a>),
}

pub struct Entry<'a> {
    pub item: Item<'a>,
    /// The sentence that the item comes from. A directive may give several items, or none.
    pub span: Span,
    pub variables: &'a Variables<'a>,
}

/// An item that is not the sentence as it was read.
enum Made {
    Clause(Term),
    Declare(Indicator, Properties),
    Syntax(Term),
    Initialization(Term),
    Goal(Term),
}

pub struct Program<'a> {
    text: &'a str,
    reader: Reader<'a>,
    modules: Modules,
    sections: Sections,
    /// The items of the latest sentence. The first has been given out.
    made: VecDeque<Made>,
    ended: bool,
}

impl<'a> Program<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            reader: Reader::new(text),
            modules: Modules::default(),
            sections: Sections::default(),
            made: VecDeque::new(),
            ended: false,
        }
    }

    /// Says whether the last clause must end in a dot, as it must by default.
    pub fn needs_last_dot(mut self, needed: bool) -> Self {
        self.reader.needs_last_dot = needed;
        self
    }

    /// The next item. Directives change `syntax` for the rest of the text. Reading goes on after an error.
    pub fn next(&mut self, syntax: &mut Syntax) -> Option<Result<Entry<'_>, SyntaxError>> {
        self.made.pop_front();
        while self.made.is_empty() {
            if self.ended {
                return None;
            }
            match self.reader.advance(syntax) {
                Some(Ok(())) => {}
                // What is left out may be in another system's syntax.
                Some(Err(_)) if self.sections.is_skipping() => continue,
                Some(Err(error)) => return Some(Err(error)),
                None => return self.sections.close().then(|| Err(self.reader.missing_endif())),
            }
            let sentence = self.reader.current();
            let outcome = match sentence.term.functor() {
                Some((":-" | "?-", 1)) => {
                    let goal = sentence.term.args().next()?;
                    let outcome = match self.sections.take(goal, syntax) {
                        Ok(false) if !self.sections.is_skipping() => {
                            Directive { modules: &mut self.modules, syntax, made: &mut self.made }.read(goal)
                        }
                        taken => taken.map(|_| ()),
                    };
                    outcome.map_err(|error| ("directive", error))
                }
                _ if self.sections.is_skipping() => continue,
                Some(("end_of_file", 0)) => {
                    self.ended = true;
                    continue;
                }
                _ => match self.modules.prepare(sentence.term) {
                    Ok(None) => break,
                    Ok(Some(clause)) => {
                        self.made.push_back(Made::Clause(clause));
                        break;
                    }
                    Err(error) => Err(("clause", error)),
                },
            };
            if let Err((kind, error)) = outcome {
                self.made.clear();
                let message = format!("invalid {kind}: {}", explain(error.as_ref()));
                return Some(Err(SyntaxError::new(
                    self.text,
                    sentence.span,
                    &format!("invalid_{kind}"),
                    message,
                )));
            }
        }
        let sentence = self.reader.current();
        let item = match self.made.front() {
            None => Item::Clause(sentence.term),
            Some(Made::Clause(clause)) => Item::Clause(clause.as_ref()),
            Some(Made::Declare(indicator, properties)) => {
                Item::Declare(indicator.clone(), properties.clone())
            }
            Some(Made::Syntax(goal)) => Item::Syntax(goal.as_ref()),
            Some(Made::Initialization(goal)) => Item::Initialization(goal.as_ref()),
            Some(Made::Goal(goal)) => Item::Goal(goal.as_ref()),
        };
        Some(Ok(Entry { item, span: sentence.span, variables: sentence.variables }))
    }
}

/// An error's message, with the usual cause of the commonest.
fn explain(error: TermRef<'_>) -> String {
    let message = error_message(error);
    match message.strip_prefix("no permission to modify static procedure ") {
        Some("(',')/2") => {
            "a head cannot be a conjunction: is a comma in place of a dot, or the reverse?".into()
        }
        _ => message,
    }
}

struct Directive<'a> {
    modules: &'a mut Modules,
    syntax: &'a mut Syntax,
    made: &'a mut VecDeque<Made>,
}

impl Directive<'_> {
    /// Takes the leading goals that are about the text itself, and leaves the rest to be run.
    fn read(&mut self, directive: TermRef<'_>) -> Result<(), Term> {
        let mut body = Builder::default();
        self.modules.goals(directive, &mut body)?;
        let mut goals = body.as_ref();
        while let Some([first, rest]) = goals.matches(",")
            && self.take(first)?
        {
            goals = rest;
        }
        if !self.take(goals)? {
            self.made.push_back(Made::Goal(goals.to_term()));
        }
        Ok(())
    }

    fn take(&mut self, goal: TermRef<'_>) -> Result<bool, Term> {
        if let Some(declared) = self.modules.declarations(goal) {
            self.made.extend(declared?.into_iter().map(|(name, properties)| Made::Declare(name, properties)));
            return Ok(true);
        }
        let arguments: Vec<TermRef<'_>> = goal.args().take(4).collect();
        match (goal.functor().map_or("", |(name, _)| name), arguments.as_slice()) {
            ("op", &[priority, specifier, names]) => {
                self.syntax.op(priority, specifier, names)?;
                self.made.push_back(Made::Syntax(goal.to_term()));
            }
            ("set_prolog_flag", &[flag, value])
                if self.syntax.set_flag(flag.as_atom().unwrap_or(""), value)? =>
            {
                self.made.push_back(Made::Syntax(goal.to_term()));
            }
            ("module", &[name, exports, ..]) => {
                self.modules.own = name.as_atom().map(Box::from);
                let exports = exports.list_items().unwrap_or_default();
                for operator in exports.into_iter().filter(|export| export.matches::<3>("op").is_some()) {
                    self.take(operator)?;
                }
            }
            ("initialization", &[start, when]) if when.as_atom() == Some("now") => {
                self.made.push_back(Made::Goal(start.to_term()));
            }
            ("initialization", &[start] | &[start, _]) => {
                self.made.push_back(Made::Initialization(self.modules.unqualified(start).to_term()));
            }
            ("use_module" | "ensure_loaded" | "autoload" | "reexport", &[files] | &[files, _]) => {
                for (library, _) in files.subterms().filter_map(TermRef::functor) {
                    self.syntax.import_operators(library);
                }
                return Ok(names_known_libraries(files));
            }
            (
                "meta_predicate" | "module_transparent" | "public" | "style_check" | "encoding" | "license",
                [_],
            ) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }
}
