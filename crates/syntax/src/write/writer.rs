//! Walks a term with a stack of what remains to be written.

use std::cell::OnceCell;
use std::fmt::{Display, Write};

use foldhash::HashMap;

use super::WriteOptions;
use super::clause::occurrences;
use super::tokens::{format_float, push_quoted, variable_name, would_merge};
use crate::operators::{Operator, Roles};
use crate::{Args, IBig, Syntax, TermRef, View, chars, dicts};

enum Task<'t> {
    /// A term, the highest priority that needs no parentheses, and whether it is an operator's operand.
    Term(TermRef<'t>, u16, bool),
    /// The arguments that follow one just written.
    Arguments(Args<'t>),
    /// What follows an item of a list.
    Tail(TermRef<'t>),
    Infix(&'t str),
    Postfix(&'t str),
    Close(char),
}

/// What the latest token asks of the next.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// The term starts here, whatever the text before it.
    Nothing,
    Token,
    /// A prefix operator, which a bracket would make a functor.
    Prefix,
    /// A prefix minus, which a digit would also make a sign.
    Minus,
}

pub(super) struct Writer<'a, 't> {
    syntax: &'a Syntax,
    options: &'a WriteOptions<'a>,
    out: &'a mut String,
    /// Each with the depth of the term that it belongs to.
    tasks: Vec<(Task<'t>, u32)>,
    depth: u32,
    after: After,
    whole: Option<TermRef<'t>>,
    /// How often each variable occurs in `whole`, from the first dict that asks.
    occurrences: OnceCell<HashMap<u32, u32>>,
}

impl<'a, 't> Writer<'a, 't> {
    pub fn new(syntax: &'a Syntax, options: &'a WriteOptions<'a>, out: &'a mut String) -> Self {
        let (tasks, occurrences) = (Vec::new(), OnceCell::new());
        Self { syntax, options, out, tasks, depth: 0, after: After::Nothing, whole: None, occurrences }
    }

    pub fn write(mut self, term: TermRef<'t>, priority: u16, operand: bool) {
        self.whole = Some(term);
        self.term(term, priority, operand);
        while self.out.len() <= self.options.limit
            && let Some((task, depth)) = self.tasks.pop()
        {
            self.depth = depth;
            match task {
                Task::Term(term, priority, operand) => self.term(term, priority, operand),
                Task::Arguments(rest) if rest.len() == 0 => self.out.push(')'),
                Task::Arguments(rest) => {
                    self.separator(',');
                    self.arguments(rest);
                }
                Task::Tail(tail) => self.tail(tail),
                Task::Infix(name) => self.infix(name),
                Task::Postfix(name) => _ = self.atom(name),
                Task::Close(bracket) => self.out.push(bracket),
            }
        }
    }

    fn then(&mut self, task: Task<'t>) {
        self.tasks.push((task, self.depth));
    }

    /// Makes way for a token that starts with `next`, and says whether that took a space.
    fn start(&mut self, next: char) -> bool {
        let space = match std::mem::replace(&mut self.after, After::Token) {
            After::Nothing => false,
            After::Prefix | After::Minus if next == '(' => true,
            // SWI-Prolog would read `-{}` as a dict.
            After::Prefix | After::Minus if next == '{' && self.options.spacing => true,
            After::Minus if next.is_ascii_digit() => true,
            _ => self.out.chars().next_back().is_some_and(|last| would_merge(last, next)),
        };
        if space {
            self.out.push(' ');
        }
        space
    }

    fn token(&mut self, text: &str) -> bool {
        let space = text.chars().next().is_some_and(|first| self.start(first));
        self.out.push_str(text);
        space
    }

    fn number(&mut self, negative: bool, value: impl Display) {
        self.start(if negative { '-' } else { '0' });
        _ = write!(self.out, "{value}");
    }

    fn quoted(&mut self, text: &str, quote: char) -> bool {
        let space = self.start(quote);
        push_quoted(self.out, text, quote);
        space
    }

    fn atom(&mut self, name: &str) -> bool {
        let quoted =
            self.options.quoted && chars::needs_quotes(name) && !(name == "[]" && self.syntax.is_iso());
        if quoted { self.quoted(name, '\'') } else { self.token(name) }
    }

    fn separator(&mut self, mark: char) {
        self.out.push(mark);
        if self.options.spacing {
            self.out.push(' ');
        }
    }

    fn open(&mut self, opener: char, closer: char) {
        self.start(opener);
        self.out.push(opener);
        self.then(Task::Close(closer));
    }

    fn term(&mut self, term: TermRef<'t>, priority: u16, operand: bool) {
        self.depth += 1;
        if self.options.max_depth != 0 && self.depth > self.options.max_depth {
            self.token("...");
            return;
        }
        match term.view() {
            View::Var(number) => {
                match self.options.names.get(number as usize).filter(|name| !name.is_empty()) {
                    Some(name) => _ = self.token(name),
                    None => {
                        self.start('_');
                        _ = write!(self.out, "_G{number}");
                    }
                }
            }
            View::Int(value) => self.number(value < 0, value),
            View::Big(value) => self.number(value < IBig::ZERO, value),
            View::Rational(value) => {
                let (numerator, denominator) = (value.numerator(), value.denominator());
                self.number(*numerator < IBig::ZERO, format_args!("{numerator}r{denominator}"));
            }
            View::Float(value) => _ = self.token(&format_float(value)),
            View::String(text) if self.options.quoted => _ = self.quoted(text, '"'),
            View::String(text) => _ = self.token(text),
            View::Nil => _ = self.token("[]"),
            View::Atom(name) => {
                if operand && self.syntax.roles(name).any() {
                    self.open('(', ')');
                }
                self.atom(name);
            }
            View::Cons(..) if self.options.ignore_ops && self.syntax.is_iso() => {
                self.canonical(".", term.args())
            }
            View::Cons(head, tail) => {
                self.open('[', ']');
                self.item(head, tail);
            }
            View::Compound(name, args) => self.compound(term, name, args, priority),
        }
    }

    fn item(&mut self, head: TermRef<'t>, tail: TermRef<'t>) {
        self.then(Task::Tail(tail));
        self.then(Task::Term(head, 999, false));
    }

    fn tail(&mut self, tail: TermRef<'t>) {
        self.depth += 1;
        match tail.view() {
            View::Nil => {}
            _ if self.options.max_depth != 0 && self.depth >= self.options.max_depth => {
                self.out.push_str("|...")
            }
            View::Cons(head, tail) => {
                self.separator(',');
                self.item(head, tail);
            }
            _ => {
                self.out.push('|');
                self.then(Task::Term(tail, 999, false));
            }
        }
    }

    fn canonical(&mut self, name: &str, args: Args<'t>) {
        self.atom(name);
        self.out.push('(');
        self.after = After::Token;
        self.arguments(args);
    }

    fn arguments(&mut self, mut args: Args<'t>) {
        let first = args.next();
        self.then(Task::Arguments(args));
        if let Some(first) = first {
            self.then(Task::Term(first, 999, false));
        }
    }

    /// The name that a `'$VAR'` term stands for.
    fn numbered_variable(&self, term: TermRef<'_>) -> Option<String> {
        let [argument] = self.options.numbervars.then(|| term.matches("$VAR"))??;
        match argument.view() {
            View::Int(number @ 0..) => Some(variable_name(number.unsigned_abs())),
            _ if self.syntax.is_iso() => None,
            View::Int(number) => Some(format!("S_{}", number.unsigned_abs())),
            View::Atom(name) if chars::is_variable_name(name) => Some(name.into()),
            _ => None,
        }
    }

    /// The roles in which a term is written: at most one, that fits its arity.
    fn form(&self, term: TermRef<'_>) -> Roles {
        let none = Roles::default();
        match term.view() {
            _ if self.options.ignore_ops => none,
            View::Compound(name, args) if args.len() == 2 => {
                Roles { infix: self.syntax.roles(name).infix, ..none }
            }
            View::Compound(name, args) if args.len() == 1 && self.numbered_variable(term).is_none() => {
                let Roles { prefix, postfix, .. } = self.syntax.roles(name);
                Roles { prefix, postfix: postfix.filter(|_| prefix.is_none()), ..none }
            }
            _ => none,
        }
    }

    fn occurs_once(&self, variable: u32) -> bool {
        let counts = self.occurrences.get_or_init(|| self.whole.map(occurrences).unwrap_or_default());
        counts.get(&variable) == Some(&1)
    }

    /// Writes a dict, or a dot that reads one, and says whether the term was either.
    fn dict(&mut self, term: TermRef<'t>) -> bool {
        let may_be_dict = |term: TermRef<'_>| {
            term.as_var().is_some() || matches!(term.functor(), Some((dicts::DICT | dicts::DOT | "$VAR", _)))
        };
        if let Some((tag, pairs)) = dicts::parts(term) {
            self.then(Task::Close('}'));
            for (index, [key, value]) in pairs.into_iter().enumerate().rev() {
                self.then(Task::Term(value, 199, true));
                // As a token, which keeps apart from a key of symbols.
                self.then(Task::Postfix(":"));
                self.then(Task::Term(key, 0, false));
                if index > 0 {
                    self.then(Task::Close(','));
                }
            }
            self.then(Task::Close('{'));
            let is_unnamed =
                |number| self.options.names.get(number as usize).is_none_or(|name| name.is_empty());
            match tag.as_var() {
                Some(number)
                    if is_unnamed(number) && !self.options.ignore_ops && self.occurs_once(number) =>
                {
                    self.token("_");
                }
                _ => self.then(Task::Term(tag, 0, false)),
            }
        } else if let Some([dict, key]) = term.matches(dicts::DOT)
            && may_be_dict(dict)
            && !self.options.ignore_ops
        {
            self.then(Task::Term(key, 0, true));
            self.then(Task::Close('.'));
            self.then(Task::Term(dict, 100, false));
        } else {
            return false;
        }
        true
    }

    fn compound(&mut self, term: TermRef<'t>, name: &'t str, args: Args<'t>, priority: u16) {
        let mut operands = args.clone();
        let Some(first) = operands.next() else { return self.canonical(name, args) };
        if let Some(variable) = self.numbered_variable(term) {
            self.token(&variable);
            return;
        }
        if name.starts_with('$') && !self.syntax.is_iso() && self.dict(term) {
            return;
        }
        let plain_braces = self.options.ignore_braces || (self.options.ignore_ops && self.syntax.is_iso());
        if name == "{}" && args.len() == 1 && !plain_braces {
            if matches!(self.after, After::Prefix | After::Minus) && !self.syntax.is_iso() {
                self.out.push(' ');
                self.after = After::Token;
            }
            self.open('{', '}');
            return self.then(Task::Term(first, 1200, false));
        }
        let form = self.form(term);
        let Some(operator) = form.infix.or(form.prefix).or(form.postfix) else {
            return self.canonical(name, args);
        };
        if operator.priority > priority {
            self.open('(', ')');
        }
        if form.prefix.is_some() {
            return self.prefix(name, operator, first);
        }
        if let Some(second) = operands.next() {
            self.then(Task::Term(second, self.right_limit(operator, second), true));
            self.then(Task::Infix(name));
        } else {
            self.then(Task::Postfix(name));
        }
        self.then(Task::Term(first, self.left_limit(operator, first), true));
    }

    /// The standard reads `fy 1 yf` as `fy(yf(1))`, so the other nesting needs parentheses.
    fn left_limit(&self, operator: Operator, operand: TermRef<'_>) -> u16 {
        let takes_over =
            |form: Roles| form.infix.or(form.prefix).is_some_and(|inner| inner.right() == operator.priority);
        if self.syntax.is_iso() && takes_over(self.form(operand)) {
            operator.priority - 1
        } else {
            operator.left()
        }
    }

    /// SWI-Prolog reads it as `yf(fy(1))`, yet writes both alike. Listings must read back, so they differ.
    fn right_limit(&self, operator: Operator, operand: TermRef<'_>) -> u16 {
        let takes_over =
            |form: Roles| form.infix.or(form.postfix).is_some_and(|inner| inner.left() == operator.priority);
        let listing = self.options.spacing && !self.syntax.is_iso();
        if listing && takes_over(self.form(operand)) { operator.priority - 1 } else { operator.right() }
    }

    fn prefix(&mut self, name: &str, operator: Operator, operand: TermRef<'t>) {
        self.atom(name);
        self.after = if name == "-" { After::Minus } else { After::Prefix };
        // The standard reads `- 1` as a number, so a minus keeps apart from what might start with one.
        if name == "-" && self.syntax.is_iso() {
            let form = self.form(operand);
            if form.infix.or(form.postfix).is_some() || is_unsigned_number(operand) {
                self.open('(', ')');
                return self.then(Task::Term(operand, 1200, false));
            }
        }
        self.then(Task::Term(operand, self.right_limit(operator, operand), true));
    }

    fn infix(&mut self, name: &str) {
        match name {
            "," => self.separator(','),
            "|" => self.separator('|'),
            _ if self.atom(name) => self.out.push(' '),
            _ => {}
        }
    }
}

fn is_unsigned_number(term: TermRef<'_>) -> bool {
    match term.view() {
        View::Int(value) => value >= 0,
        View::Big(value) => value >= IBig::ZERO,
        View::Float(value) => value.is_sign_positive(),
        _ => false,
    }
}
