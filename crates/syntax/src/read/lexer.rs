//! Text to tokens.

use super::error::{Fault, Kind};
use super::number::Number;
use crate::chars::{self, Class};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// An atom without quotes.
    Name(&'a str),
    /// Text between the given quotes, now in [`Lexer::quoted`].
    Quoted(u8),
    Variable(&'a str),
    Number(Number),
    Punctuation(u8),
    /// The dot that ends a clause.
    End,
    Eof,
}

pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where the latest token starts.
    pub start: usize,
    pub iso: bool,
    pub quoted: String,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, iso: bool) -> Self {
        Self { text, at: 0, start: 0, iso, quoted: String::new() }
    }

    /// The byte `ahead` of the next one, or 0 past the end.
    #[inline]
    pub fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek(0) == byte;
        self.at += usize::from(found);
        found
    }

    #[inline]
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn next_char(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    #[inline]
    pub fn skip_while(&mut self, test: impl Fn(char) -> bool) {
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            let c =
                if byte.is_ascii() { byte.into() } else { self.rest().chars().next().unwrap_or_default() };
            if !test(c) {
                return;
            }
            self.at += c.len_utf8();
        }
    }

    /// Passes white space and comments.
    #[inline]
    pub fn skip_layout(&mut self) -> Result<(), Fault> {
        loop {
            self.skip_while(chars::is_layout);
            match self.peek(0) {
                b'%' => self.skip_while(|c| !matches!(c, '\n' | '\r')),
                b'/' if self.peek(1) == b'*' => self.skip_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_comment(&mut self) -> Result<(), Fault> {
        let start = self.at;
        let mut depth = 1_usize;
        self.at += 2;
        while self.at < self.text.len() {
            match [self.peek(0), self.peek(1)] {
                [b'*', b'/'] if depth == 1 => {
                    self.at += 2;
                    return Ok(());
                }
                [b'*', b'/'] => depth -= 1,
                [b'/', b'*'] if !self.iso => depth += 1,
                _ => {}
            }
            self.at += 1;
        }
        Err(Kind::OpenComment.at(start))
    }

    /// The next token. Every fault moves on, so that reading can recover.
    #[inline]
    pub fn token(&mut self) -> Result<Token<'a>, Fault> {
        self.skip_layout()?;
        self.start = self.at;
        match self.peek(0) {
            byte @ (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b'|') => {
                self.at += 1;
                Ok(Token::Punctuation(byte))
            }
            b'0'..=b'9' => self.number().map(Token::Number),
            quote @ (b'\'' | b'"' | b'`') => self.quoted_text(quote).map(|()| Token::Quoted(quote)),
            _ => self.word(),
        }
    }

    #[inline]
    fn word(&mut self) -> Result<Token<'a>, Fault> {
        let Some(first) = self.next_char() else { return Ok(Token::Eof) };
        let class = chars::class(first);
        match class {
            Class::Small | Class::Capital => self.skip_while(chars::is_alphanumeric),
            Class::Symbol if first == '.' && self.at_boundary() => return Ok(Token::End),
            Class::Symbol => self.skip_while(chars::is_symbol),
            Class::Solo => {}
            _ => return Err(Kind::BadCharacter.at(self.start)),
        }
        let word = &self.text[self.start..self.at];
        Ok(if class == Class::Capital { Token::Variable(word) } else { Token::Name(word) })
    }

    fn at_boundary(&self) -> bool {
        self.rest().chars().next().is_none_or(|c| c == '%' || chars::is_layout(c))
    }

    fn quoted_text(&mut self, quote: u8) -> Result<(), Fault> {
        let quote = char::from(quote);
        // A fault waits for the closing quote, so that recovery starts outside the quotes.
        let mut fault = None;
        self.quoted.clear();
        self.at += 1;
        loop {
            let run = self.at;
            self.skip_while(|c| c != quote && c != '\\' && !c.is_ascii_control());
            self.quoted.push_str(&self.text[run..self.at]);
            let here = self.at;
            match self.next_char() {
                None => return Err(Kind::OpenQuote.at(self.start)),
                Some('\n') if self.iso => return Err(Kind::OpenQuote.at(self.start)),
                Some('\\') if self.skip_continuation() => {}
                Some('\\') => match self.escape() {
                    Some(c) => self.quoted.push(c),
                    None => fault = fault.or(Some(Kind::BadEscape.at(here))),
                },
                Some(c) if c == quote && !self.eat(quote as u8) => return fault.map_or(Ok(()), Err),
                Some(c) if self.iso && c != quote => fault = fault.or(Some(Kind::ControlInQuotes.at(here))),
                // A file's line ends do not change its atoms.
                Some('\r') if self.peek(0) == b'\n' => {}
                Some(c) => self.quoted.push(c),
            }
        }
    }

    /// After a backslash, passes an escape that stands for nothing.
    fn skip_continuation(&mut self) -> bool {
        let length = match [self.peek(0), self.peek(1)] {
            [b'\r', b'\n'] => 2,
            [b'\n' | b'\r', _] => 1,
            [b'c', _] if !self.iso => 1,
            _ => return false,
        };
        let across_lines = self.peek(0) == b'c';
        self.at += length;
        if !self.iso {
            self.skip_while(|c| chars::is_layout(c) && (across_lines || c != '\n'));
        }
        true
    }

    /// After a backslash, the character that the escape stands for.
    pub fn escape(&mut self) -> Option<char> {
        if self.peek(0).is_ascii_digit() {
            return self.numeric_escape(8);
        }
        Some(match self.next_char()? {
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            'x' => return self.numeric_escape(16),
            c @ ('\\' | '\'' | '"' | '`') => c,
            _ if self.iso => return None,
            'e' => '\x1b',
            's' => ' ',
            '\n' => '\n',
            'u' => return self.unicode_escape(4),
            'U' => return self.unicode_escape(8),
            _ => return None,
        })
    }

    fn numeric_escape(&mut self, radix: u32) -> Option<char> {
        let start = self.at;
        self.skip_while(|c| c.is_digit(radix));
        let code = u32::from_str_radix(&self.text[start..self.at], radix).ok();
        (self.eat(b'\\') || !self.iso).then_some(code?).and_then(char::from_u32)
    }

    fn unicode_escape(&mut self, length: usize) -> Option<char> {
        let digits =
            self.rest().get(..length).filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))?;
        self.at += length;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    }
}
