//! Tokens to a tree, by operator precedence, with explicit stacks.

use super::error::{Fault, Kind};
use super::lexer::{Lexer, Token};
use super::number::Number;
use super::tree::{Name, Node, Tree, Variables};
use crate::operators::{Operator, Roles};
use crate::{Quotes, Specifier, Syntax, chars, dicts};

/// Keeps every offset within 32 bits, even where each character becomes a list cell.
const MOST_TEXT: usize = 256 << 20;

/// The priority that the standard gives an operator that stands as an atom.
const BARE: u16 = 1201;

/// An operator that waits for its right operand.
#[derive(Clone, Copy)]
struct Waiting {
    name: Name,
    operator: Operator,
    prefix: bool,
    at: usize,
}

#[derive(Clone, Copy)]
enum Bracket {
    Parentheses,
    Braces,
    Arguments(Name),
    Items,
    Tail,
    /// With the place of its brace.
    Dict(u32),
}

#[derive(Clone, Copy)]
struct Open {
    bracket: Bracket,
    /// How many arguments or items are complete.
    count: u32,
    /// How many operators wait outside the bracket.
    outside: u32,
}

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub tree: Tree,
    pub variables: Variables<'a>,
    /// Whether the latest token ended the clause.
    pub ended: bool,
    waiting: Vec<Waiting>,
    open: Vec<Open>,
    /// The keys of the term's dicts, each with the place of its brace.
    keys: std::collections::BTreeSet<(u32, String)>,
    /// The priority of the operand just read, or none where one is expected.
    operand: Option<u16>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            lexer: Lexer::new(text, false),
            tree: Tree::default(),
            variables: Variables::default(),
            ended: false,
            waiting: Vec::new(),
            open: Vec::new(),
            keys: Default::default(),
            operand: None,
        }
    }

    /// Reads a term into the tree, and says whether a dot ended it.
    pub fn term(&mut self, syntax: &Syntax) -> Result<bool, Fault> {
        let start = self.lexer.at;
        self.tree.clear();
        self.variables.clear();
        self.waiting.clear();
        self.open.clear();
        if !self.keys.is_empty() {
            self.keys.clear();
        }
        (self.operand, self.ended) = (None, false);
        loop {
            let token = self.lexer.token()?;
            if self.lexer.at - start > MOST_TEXT {
                return Err(Kind::TooLarge.at(start));
            }
            match token {
                Token::Name(".") if self.operand.is_some() && !syntax.operators.contains_key(".") => {
                    self.dot()?
                }
                Token::Name(text) => {
                    let name = self.tree.name(text);
                    self.name(name, true, syntax)?;
                }
                Token::Quoted(b'\'') => {
                    let name = self.tree.name(&self.lexer.quoted);
                    // In SWI-Prolog, needless quotes keep an atom from being an operator.
                    let needed = chars::needs_quotes(&self.lexer.quoted);
                    self.name(name, syntax.is_iso() || needed || self.lexer.peek(0) == b'(', syntax)?;
                }
                Token::Punctuation(byte @ (b',' | b'|')) => self.separator(byte, syntax)?,
                Token::Punctuation(byte @ (b')' | b']' | b'}')) => self.close(byte, syntax)?,
                Token::End | Token::Eof => {
                    self.ended = true;
                    if let Some(open) = self.open.last() {
                        return Err(self.fault(Kind::Unclosed(open.bracket.opener())));
                    }
                    return self.complete(1200, syntax).map(|()| token == Token::End);
                }
                _ if self.operand.is_some() => return Err(self.fault(Kind::OperatorExpected)),
                Token::Punctuation(byte) => self.open_bracket(byte, syntax)?,
                Token::Variable(name) => self.variable(name)?,
                Token::Number(number) => self.leaf(Node::Number(number)),
                Token::Quoted(b'"') => self.text(syntax.double_quotes),
                Token::Quoted(_) if syntax.is_iso() => return Err(self.fault(Kind::BackQuotes)),
                Token::Quoted(_) => self.text(syntax.back_quotes),
            }
        }
    }

    fn fault(&self, kind: Kind) -> Fault {
        kind.at(self.lexer.start)
    }

    #[inline]
    fn leaf(&mut self, node: Node) {
        self.tree.push(node);
        self.operand = Some(0);
    }

    fn variable(&mut self, name: &'a str) -> Result<(), Fault> {
        match self.lexer.peek(0) {
            b'(' => Err(self.fault(Kind::VariableCall)),
            next => {
                let number = self.variables.number(name);
                self.leaf(Node::Variable(number));
                if next == b'{' { self.open_dict() } else { Ok(()) }
            }
        }
    }

    /// After a tag, at its brace.
    fn open_dict(&mut self) -> Result<(), Fault> {
        if self.lexer.iso {
            return Err(self.fault(Kind::Dict));
        }
        let brace = self.lexer.at as u32;
        self.lexer.at += 1;
        self.lexer.skip_layout()?;
        if self.lexer.eat(b'}') {
            self.tree.push(Node::Nil);
            self.named_pair(dicts::DICT);
            return Ok(());
        }
        self.begin(Bracket::Dict(brace));
        self.key(brace)
    }

    /// Reads `Key:`, after which a value is expected.
    fn key(&mut self, brace: u32) -> Result<(), Fault> {
        let (node, text) = match self.lexer.token()? {
            Token::Name("-") if self.lexer.peek(0).is_ascii_digit() => match self.lexer.token()? {
                Token::Number(Number::Int(key)) => (Node::Number(Number::Int(-key)), (-key).to_string()),
                _ => return Err(self.fault(Kind::Dict)),
            },
            Token::Punctuation(b'{') if self.lexer.eat(b'}') => {
                (Node::Atom(self.tree.name("{}")), "'{}".into())
            }
            Token::Punctuation(b'[') if self.lexer.eat(b']') => (Node::Nil, "[]".into()),
            Token::Name(text) => (Node::Atom(self.tree.name(text)), format!("'{text}")),
            Token::Quoted(b'\'') => {
                (Node::Atom(self.tree.name(&self.lexer.quoted)), format!("'{}", self.lexer.quoted))
            }
            Token::Number(Number::Int(key)) => (Node::Number(Number::Int(key)), key.to_string()),
            _ => return Err(self.fault(Kind::Dict)),
        };
        self.lexer.skip_layout()?;
        if !self.lexer.eat(b':') || !self.keys.insert((brace, text)) {
            return Err(self.fault(Kind::Dict));
        }
        self.tree.push(node);
        self.operand = None;
        Ok(())
    }

    fn named_pair(&mut self, name: &str) {
        let name = self.tree.name(name);
        self.compound(name, 2);
    }

    /// A dot reads a dict, so only what may be one comes before it. Elsewhere it is a slip.
    fn dot(&mut self) -> Result<(), Fault> {
        let chained = self.innermost().is_some_and(|last| self.tree.text(last.name) == dicts::DOT);
        if self.lexer.iso || !chained && !self.tree.may_be_dict() {
            return Err(self.fault(Kind::InnerDot));
        }
        let (name, infix) =
            (self.tree.name(dicts::DOT), Operator { priority: 100, specifier: Specifier::Yfx });
        self.after_operand(name, Roles { infix: Some(infix), ..Roles::default() })
    }

    fn text(&mut self, quotes: Quotes) {
        let text = &self.lexer.quoted;
        let node = match quotes {
            Quotes::String => Node::String(self.tree.name(text)),
            Quotes::Atom => Node::Atom(self.tree.name(text)),
            Quotes::Codes | Quotes::Chars => {
                for c in text.chars() {
                    let item = match quotes {
                        Quotes::Codes => Node::Number(Number::Int(u32::from(c).into())),
                        _ => Node::Atom(self.tree.name(c.encode_utf8(&mut [0; 4]))),
                    };
                    self.tree.push(item);
                }
                self.tree.push(Node::Nil);
                Node::List(text.chars().count() as u32)
            }
        };
        self.leaf(node);
    }

    #[inline]
    fn atom(&mut self, name: Name) {
        self.leaf(if self.lexer.iso && self.tree.text(name) == "[]" { Node::Nil } else { Node::Atom(name) });
    }

    #[inline]
    fn compound(&mut self, name: Name, arity: u32) {
        let list_cell = self.lexer.iso && arity == 2 && self.tree.text(name) == ".";
        self.leaf(if list_cell { Node::List(1) } else { Node::Compound(name, arity) });
    }

    /// An atom, a functor, an operator or a minus sign.
    fn name(&mut self, name: Name, may_be_operator: bool, syntax: &Syntax) -> Result<(), Fault> {
        let roles =
            |tree: &Tree| if may_be_operator { syntax.roles(tree.text(name)) } else { Roles::default() };
        if self.operand.is_some() {
            return self.after_operand(name, roles(&self.tree));
        }
        match self.lexer.peek(0) {
            b'(' => {
                self.lexer.at += 1;
                self.begin(Bracket::Arguments(name));
                return Ok(());
            }
            b',' | b')' if !syntax.is_iso() && self.innermost().is_none() => {
                self.atom(name);
                return Ok(());
            }
            _ => {}
        }
        if may_be_operator && self.tree.text(name) == "-" && self.digit_follows() {
            let number = self.lexer.number()?;
            self.leaf(Node::Number(number.negated()));
            return Ok(());
        }
        let roles = roles(&self.tree);
        if let Some(operator) = roles.prefix {
            self.waiting.push(Waiting { name, operator, prefix: true, at: self.lexer.start });
        } else if self.lexer.peek(0) == b'{' && !roles.any() && !syntax.is_iso() {
            self.atom(name);
            return self.open_dict();
        } else if roles.infix.or(roles.postfix).is_some_and(|next| self.yields_to(next, syntax)) {
            self.demote(syntax);
            return self.after_operand(name, roles);
        } else {
            self.atom(name);
            if syntax.is_iso() && roles.any() {
                self.operand = Some(BARE);
            }
        }
        Ok(())
    }

    /// Whether a minus sign belongs to a number. The standard allows layout between them.
    fn digit_follows(&mut self) -> bool {
        let here = self.lexer.at;
        let follows =
            (!self.lexer.iso || self.lexer.skip_layout().is_ok()) && self.lexer.peek(0).is_ascii_digit();
        if !follows {
            self.lexer.at = here;
        }
        follows
    }

    /// The latest waiting operator within the latest bracket.
    #[inline]
    fn innermost(&self) -> Option<Waiting> {
        let outside = self.open.last().map_or(0, |open| open.outside as usize);
        self.waiting[outside..].last().copied()
    }

    /// Whether the operator that lacks an operand was no such operator, now that `next` follows it.
    fn yields_to(&self, next: Operator, syntax: &Syntax) -> bool {
        self.innermost().is_some_and(|last| {
            let name = self.tree.text(last.name);
            // SWI-Prolog refuses `table = X`, which can mean only one thing.
            let word = last.prefix && name.starts_with(char::is_alphabetic);
            !syntax.is_iso()
                && (word || next.left() > last.operator.priority)
                && (last.prefix || syntax.roles(name).postfix.is_some())
        })
    }

    /// Where an operand is lacking, takes the latest operator as an atom or as postfix, if it can be.
    fn demote(&mut self, syntax: &Syntax) {
        let Some(last) = self.innermost() else { return };
        if last.prefix {
            self.atom(last.name);
            self.operand = Some(if syntax.is_iso() { BARE } else { 0 });
        } else if let Some(postfix) = syntax.roles(self.tree.text(last.name)).postfix {
            self.compound(last.name, 1);
            self.operand = Some(postfix.priority);
        } else {
            return;
        }
        self.waiting.pop();
    }

    fn after_operand(&mut self, name: Name, roles: Roles) -> Result<(), Fault> {
        let at = self.lexer.start;
        let operator = roles.infix.or(roles.postfix).ok_or(Kind::OperatorExpected.at(at))?;
        // Where both readings fit, the standard nests to the right and SWI-Prolog to the left.
        while let Some(last) = self.innermost()
            && last.operator.priority <= operator.left()
            && !(self.lexer.iso && operator.priority <= last.operator.right())
        {
            self.reduce(last)?;
        }
        self.check(operator.left(), at)?;
        if roles.infix.is_some() {
            self.waiting.push(Waiting { name, operator, prefix: false, at });
            self.operand = None;
        } else {
            self.compound(name, 1);
            self.operand = Some(operator.priority);
        }
        Ok(())
    }

    /// Checks that the operand just read has a priority of at most `highest`.
    #[inline]
    fn check(&self, highest: u16, at: usize) -> Result<(), Fault> {
        match self.operand {
            Some(priority) if priority <= highest => Ok(()),
            Some(BARE) => Err(Kind::BareOperator.at(at)),
            Some(_) => Err(Kind::Clash.at(at)),
            None => Err(self.fault(Kind::TermExpected)),
        }
    }

    fn reduce(&mut self, last: Waiting) -> Result<(), Fault> {
        self.check(last.operator.right(), last.at)?;
        self.waiting.pop();
        self.compound(last.name, if last.prefix { 1 } else { 2 });
        self.operand = Some(last.operator.priority);
        Ok(())
    }

    /// Ends a whole term, an argument or an item. Only the standard holds it to `highest`.
    #[inline]
    fn complete(&mut self, highest: u16, syntax: &Syntax) -> Result<(), Fault> {
        if self.operand.is_none() {
            self.demote(syntax);
        }
        while let Some(last) = self.innermost() {
            self.reduce(last)?;
        }
        let lenient = self.operand == Some(BARE) || !syntax.is_iso();
        self.check(if lenient { BARE } else { highest }, self.lexer.start)
    }

    fn begin(&mut self, bracket: Bracket) {
        self.open.push(Open { bracket, count: 0, outside: self.waiting.len() as u32 });
    }

    fn open_bracket(&mut self, byte: u8, syntax: &Syntax) -> Result<(), Fault> {
        self.lexer.skip_layout()?;
        let empty = match byte {
            b'[' if self.lexer.eat(b']') => "[]",
            b'{' if self.lexer.eat(b'}') => "{}",
            _ => {
                self.begin(match byte {
                    b'[' => Bracket::Items,
                    b'{' => Bracket::Braces,
                    _ => Bracket::Parentheses,
                });
                return Ok(());
            }
        };
        if empty == "[]" && self.lexer.peek(0) != b'(' {
            self.leaf(Node::Nil);
            return Ok(());
        }
        let name = self.tree.name(empty);
        self.name(name, false, syntax)
    }

    #[inline]
    fn separator(&mut self, byte: u8, syntax: &Syntax) -> Result<(), Fault> {
        let next = match (self.open.last().map(|open| open.bracket), byte) {
            (Some(same @ (Bracket::Arguments(_) | Bracket::Items | Bracket::Dict(_))), b',') => same,
            (Some(Bracket::Items), _) => Bracket::Tail,
            (Some(Bracket::Tail), _) => return Err(self.fault(Kind::ListRest)),
            _ => {
                if self.operand.is_none() {
                    self.demote(syntax);
                }
                let text = if byte == b',' { "," } else { "|" };
                let name = self.tree.name(text);
                return self.after_operand(name, syntax.roles(text));
            }
        };
        self.complete(999, syntax)?;
        if let Some(open) = self.open.last_mut() {
            open.bracket = next;
            open.count += 1;
        }
        if let Bracket::Dict(brace) = next {
            self.named_pair("-");
            return self.key(brace);
        }
        self.operand = None;
        Ok(())
    }

    fn close(&mut self, byte: u8, syntax: &Syntax) -> Result<(), Fault> {
        let Open { bracket, count, .. } = *self.open.last().ok_or(self.fault(Kind::Unopened))?;
        if !matches!(&[bracket.opener(), byte], b"()" | b"[]" | b"{}") {
            return Err(self.fault(Kind::Unclosed(bracket.opener())));
        }
        let empty = count == 0 && self.operand.is_none() && self.innermost().is_none();
        match bracket {
            Bracket::Arguments(name) if empty && !syntax.is_iso() => self.compound(name, 0),
            Bracket::Arguments(name) => {
                self.complete(999, syntax)?;
                self.compound(name, count + 1);
            }
            Bracket::Parentheses => {
                self.complete(1200, syntax)?;
                self.operand = Some(0);
            }
            Bracket::Braces => {
                self.complete(1200, syntax)?;
                let name = self.tree.name("{}");
                self.compound(name, 1);
            }
            Bracket::Items => {
                self.complete(999, syntax)?;
                self.tree.push(Node::Nil);
                self.leaf(Node::List(count + 1));
            }
            Bracket::Dict(_) => {
                self.complete(999, syntax)?;
                self.named_pair("-");
                self.tree.push(Node::Nil);
                self.tree.push(Node::List(count + 1));
                self.named_pair(dicts::DICT);
            }
            Bracket::Tail => {
                self.complete(999, syntax)?;
                self.leaf(Node::List(count));
            }
        }
        self.open.pop();
        Ok(())
    }
}

impl Bracket {
    fn opener(self) -> u8 {
        match self {
            Self::Parentheses | Self::Arguments(_) => b'(',
            Self::Braces | Self::Dict(_) => b'{',
            Self::Items | Self::Tail => b'[',
        }
    }
}
