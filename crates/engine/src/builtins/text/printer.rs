//! The ways in which the output predicates write a term.

use std::borrow::Cow;

use cells_syntax::{Syntax, Term, TermRef, View, WriteOptions, chars, errors, name_variables};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `write/1`
    Plain,
    /// `writeq/1` and `print/1`
    Quoted,
    /// `write_canonical/1`
    Canonical,
    /// `term_to_atom/2`
    Readable,
}

/// Writes terms that came from one heap.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub syntax: &'a Syntax,
    /// A name for each variable, by number.
    pub names: &'a [Box<str>],
    /// Writing stops soon after the text has passed this many bytes.
    pub limit: usize,
}

impl Printer<'_> {
    pub fn write(self, out: &mut String, term: TermRef<'_>, style: Style) {
        let canonical = style == Style::Canonical;
        let letters = if canonical { name_variables(term, &[]) } else { Vec::new() };
        let options = WriteOptions {
            quoted: style != Style::Plain,
            numbervars: matches!(style, Style::Plain | Style::Quoted),
            ignore_ops: canonical,
            ignore_braces: canonical,
            names: if canonical { &letters } else { self.names },
            limit: self.limit,
            ..WriteOptions::QUOTED
        };
        self.syntax.write_to(out, term, &options);
    }

    /// What `write_term/2` writes.
    pub fn write_term(self, out: &mut String, term: TermRef<'_>, list: TermRef<'_>) -> Result<(), Term> {
        let Self { syntax, limit, .. } = self;
        let mut options = WriteOptions { quoted: false, limit, ..WriteOptions::QUOTED };
        let (mut names, mut full_stop, mut new_line) = (Cow::Borrowed(self.names), false, false);
        for option in items(list)? {
            let unknown = || errors::domain("write_option", option);
            let (name, value) = match (option.view(), option.matches("="), option.args().next()) {
                (View::Var(_), ..) => return Err(errors::instantiation()),
                (_, Some([name, value]), _) if !syntax.is_iso() => {
                    (name.as_atom().ok_or_else(unknown)?, value)
                }
                (View::Compound(name, args), _, Some(value)) if args.len() == 1 => (name, value),
                _ => return Err(unknown()),
            };
            let flag = || match value.view() {
                View::Atom("true" | "on") => Ok(true),
                View::Atom("false" | "off") => Ok(false),
                View::Var(_) => Err(errors::instantiation()),
                _ if syntax.is_iso() => Err(unknown()),
                _ => Err(errors::type_error("bool", value)),
            };
            let number = || value.as_int().ok_or_else(|| errors::type_error("integer", value));
            match name {
                "quoted" => options.quoted = flag()?,
                "ignore_ops" => options.ignore_ops = flag()?,
                "numbervars" => options.numbervars = flag()?,
                "portray" | "portray_clause" => options.numbervars |= flag()?,
                "fullstop" => full_stop = flag()?,
                "nl" => new_line = flag()?,
                "max_depth" => options.max_depth = number()?.try_into().unwrap_or(0),
                "priority" => options.priority = number()?.clamp(0, 1200) as u16,
                "spacing" => options.spacing = value.as_atom() == Some("next_argument"),
                "variable_names" => rename(syntax, names.to_mut(), option, value)?,
                _ if syntax.is_iso() => return Err(unknown()),
                _ => {}
            }
        }
        syntax.write_to(out, term, &WriteOptions { names: &names, ..options });
        if full_stop {
            out.push_str(if out.ends_with(chars::is_symbol) { " ." } else { "." });
        }
        if full_stop || new_line {
            out.push(if new_line { '\n' } else { ' ' });
        }
        Ok(())
    }
}

/// Takes names from a list of `Name = Variable`. The first name of a variable wins.
fn rename(
    syntax: &Syntax,
    names: &mut [Box<str>],
    option: TermRef<'_>,
    list: TermRef<'_>,
) -> Result<(), Term> {
    for pair in items(list)?.into_iter().rev() {
        let [name, variable] = pair.matches("=").unwrap_or([pair, pair]);
        match (name.view(), variable.as_var()) {
            (View::Var(_), _) => return Err(errors::instantiation()),
            (View::Atom(text), _) if !syntax.is_iso() && !chars::is_variable_name(text) => {
                return Err(errors::domain("variable_name", name));
            }
            (View::Atom(text), Some(number)) => names[number as usize] = text.into(),
            (View::Atom(_), None) if name != pair => {}
            _ => return Err(errors::domain("write_option", option)),
        }
    }
    Ok(())
}

fn items(list: TermRef<'_>) -> Result<Vec<TermRef<'_>>, Term> {
    list.list_items().ok_or_else(|| {
        let end = std::iter::successors(Some(list), |cell| cell.matches("[|]").map(|[_, tail]| tail)).last();
        if end.and_then(TermRef::as_var).is_some() {
            errors::instantiation()
        } else {
            errors::type_error("list", list)
        }
    })
}
