//! The reader: text to terms, in time and memory linear in the text, and with no recursion.

mod error;
mod lexer;
mod number;
mod parser;
mod tree;

pub use error::{Span, SyntaxError};
pub use number::Number;
pub use tree::Variables;

use crate::{Builder, Syntax, Term, TermRef};
use error::{Fault, Kind};
use lexer::{Lexer, Token};
use parser::Parser;

/// A term, and the name of each of its variables, by number. An anonymous one is `_`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub term: Term,
    pub names: Vec<Box<str>>,
}

/// Reads one term in the default syntax. The final dot is optional.
pub fn parse(text: &str) -> Result<Term, SyntaxError> {
    Syntax::default().read(text).map(|parsed| parsed.term)
}

impl Syntax {
    /// Reads a text that is exactly one term. The final dot is optional.
    pub fn read(&self, text: &str) -> Result<Parsed, SyntaxError> {
        let mut reader = Reader::new(text);
        let parsed = reader.single(self)?;
        let lexer = &mut reader.parser.lexer;
        match lexer.token() {
            Ok(Token::Eof) => Ok(parsed),
            Ok(_) => Err(Kind::Trailing.at(lexer.start)),
            Err(fault) => Err(fault),
        }
        .map_err(|fault| reader.report(fault))
    }

    /// Reads the first term of a text, as `term_to_atom/2` does: an empty text is `end_of_file`.
    pub fn read_first(&self, text: &str) -> Result<Parsed, SyntaxError> {
        if Lexer::new(text, self.is_iso()).token().is_ok_and(|token| token == Token::Eof) {
            return Ok(Parsed { term: Term::atom("end_of_file"), names: Vec::new() });
        }
        Reader::new(text).single(self)
    }

    /// The number that is the whole text. With `padded`, layout may come first, as for `number_codes/2`.
    pub fn read_number(&self, text: &str, padded: bool) -> Option<Number> {
        let mut lexer = Lexer::new(text, self.is_iso());
        if padded && lexer.iso {
            lexer.skip_layout().ok()?;
        } else if padded {
            lexer.skip_while(crate::chars::is_layout);
        }
        let negative = lexer.eat(b'-');
        if negative && padded && lexer.iso {
            lexer.skip_layout().ok()?;
        } else if !negative && !lexer.iso {
            lexer.eat(b'+');
        }
        let number = lexer.peek(0).is_ascii_digit().then(|| lexer.number().ok())??;
        lexer.rest().is_empty().then(|| if negative { number.negated() } else { number })
    }
}

/// One term of a longer text.
pub struct Sentence<'a> {
    pub term: TermRef<'a>,
    pub span: Span,
    pub variables: &'a Variables<'a>,
}

/// Reads a text of terms that each end in a dot.
pub struct Reader<'a> {
    parser: Parser<'a>,
    builder: Builder,
    /// The latest place that was given out.
    span: Span,
    pub(crate) needs_last_dot: bool,
}

impl<'a> Reader<'a> {
    /// A reader that passes over a byte order mark and a `#!` line.
    pub fn new(text: &'a str) -> Self {
        let mut parser = Parser::new(text);
        parser.lexer.skip_while(|c| c == '\u{feff}');
        let span = Span { start: parser.lexer.at, ..Span::START };
        if ["#!/", "#! "].iter().any(|start| parser.lexer.rest().starts_with(start)) {
            parser.lexer.skip_while(|c| !matches!(c, '\n' | '\r'));
        }
        Self { parser, builder: Builder::default(), span, needs_last_dot: true }
    }

    /// The next term. After an error, reading goes on past the next final dot.
    pub fn next(&mut self, syntax: &Syntax) -> Option<Result<Sentence<'_>, SyntaxError>> {
        Some(self.advance(syntax)?.map(|()| self.current()))
    }

    pub(crate) fn advance(&mut self, syntax: &Syntax) -> Option<Result<(), SyntaxError>> {
        self.parser.lexer.iso = syntax.is_iso();
        if let Err(fault) = self.parser.lexer.skip_layout() {
            return Some(Err(self.report(fault)));
        }
        let (text, start) = (self.parser.lexer.text, self.parser.lexer.at);
        if start == text.len() {
            return None;
        }
        let fault = match self.parser.term(syntax) {
            Ok(dotted) if dotted || !self.needs_last_dot => {
                self.span = self.span.then(text, start, self.parser.lexer.at);
                self.builder.clear();
                self.parser.tree.build(&mut self.builder);
                return Some(Ok(()));
            }
            Ok(_) => Kind::NoFinalDot.at(text.len()),
            Err(fault) => fault,
        };
        while !self.parser.ended {
            self.parser.ended = matches!(self.parser.lexer.token(), Ok(Token::End | Token::Eof));
        }
        Some(Err(self.report(fault)))
    }

    /// The term that [`Self::advance`] has just read.
    pub(crate) fn current(&self) -> Sentence<'_> {
        Sentence { term: self.builder.as_ref(), span: self.span, variables: &self.parser.variables }
    }

    pub(crate) fn missing_endif(&mut self) -> SyntaxError {
        self.report(Kind::NoEndif.at(self.parser.lexer.text.len()))
    }

    fn single(&mut self, syntax: &Syntax) -> Result<Parsed, SyntaxError> {
        self.parser.lexer.iso = syntax.is_iso();
        self.parser.term(syntax).map_err(|fault| self.report(fault))?;
        let term = Term::build(|builder| self.parser.tree.build(builder));
        Ok(Parsed { term, names: self.parser.variables.names() })
    }

    fn report(&mut self, fault: Fault) -> SyntaxError {
        let text = self.parser.lexer.text;
        // A fault at the very end is shown after the last thing written, not on an empty line.
        let at = if fault.at == text.len() { text.trim_end().len().max(self.span.start) } else { fault.at };
        self.span = self.span.then(text, at, at);
        let (code, message) = fault.kind.before(&text[at..]).describe();
        SyntaxError::new(text, self.span, code, message.into())
    }
}
