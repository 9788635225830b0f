//! Operators: each dialect's own, and `op/3`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Syntax, Term, TermRef, View, errors};
use Specifier::{Fx, Fy, Xf, Xfx, Xfy, Yf, Yfx};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Specifier {
    Fx,
    Fy,
    Xfx,
    Xfy,
    Yfx,
    Xf,
    Yf,
}

impl Specifier {
    pub fn name(self) -> &'static str {
        ["fx", "fy", "xfx", "xfy", "yfx", "xf", "yf"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        [Fx, Fy, Xfx, Xfy, Yfx, Xf, Yf].into_iter().find(|specifier| specifier.name() == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operator {
    pub priority: u16,
    pub specifier: Specifier,
}

impl Operator {
    /// The highest priority that the left operand may have.
    pub(crate) fn left(self) -> u16 {
        self.priority - u16::from(!matches!(self.specifier, Yfx | Yf))
    }

    /// The highest priority that the right operand may have.
    pub(crate) fn right(self) -> u16 {
        self.priority - u16::from(!matches!(self.specifier, Xfy | Fy))
    }
}

/// All that one name is, as an operator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roles {
    pub prefix: Option<Operator>,
    pub infix: Option<Operator>,
    pub postfix: Option<Operator>,
}

impl Roles {
    fn all(self) -> [Option<Operator>; 3] {
        [self.prefix, self.infix, self.postfix]
    }

    pub fn any(self) -> bool {
        self.all().iter().any(Option::is_some)
    }

    fn set(&mut self, operator: Operator) {
        let role = match operator.specifier {
            Fx | Fy => &mut self.prefix,
            Xfx | Xfy | Yfx => &mut self.infix,
            Xf | Yf => &mut self.postfix,
        };
        *role = (operator.priority > 0).then_some(operator);
    }
}

/// The names whose roles differ from their dialect's.
pub(crate) type Operators = BTreeMap<Box<str>, Roles>;

/// Declares a table's names, and a lookup that compiles to a `match`.
macro_rules! table {
    ($names:ident, $lookup:ident: $($($priority:literal $specifier:ident),+ => $($name:literal)+;)+) => {
        const $names: &[&str] = &[$($($name),+),+];

        fn $lookup(name: &str) -> &'static [Operator] {
            match name {
                $($($name)|+ => &[$(Operator { priority: $priority, specifier: $specifier }),+],)+
                _ => &[],
            }
        }
    };
}

table! { COMMON, common:
    1200 Xfx, 1200 Fx => ":-";
    1200 Xfx => "-->";
    1200 Fx => "?-";
    1100 Xfy => ";";
    1050 Xfy => "->" "*->";
    1000 Xfy => ",";
    900 Fy => "\\+";
    700 Xfx => "=" "\\=" "==" "\\==" "@<" "@>" "@=<" "@>=" "=.." "is" "=:=" "=\\=" "<" ">" "=<" ">=";
    600 Xfy => ":";
    500 Yfx, 200 Fy => "+" "-";
    500 Yfx => "/\\" "\\/";
    400 Yfx => "*" "/" "//" "rem" "mod" "div" "<<" ">>";
    200 Xfx => "**";
    200 Xfy => "^";
    200 Fy => "\\";
}

table! { SWI_ONLY, swi_only:
    1200 Xfx => "=>";
    1150 Fx => "dynamic" "discontiguous" "initialization" "meta_predicate" "module_transparent" "multifile"
        "public" "table" "thread_initialization" "thread_local" "volatile";
    1105 Xfy => "|";
    800 Xfx => ":=";
    700 Xfx => "=@=" "\\=@=" "as" ":<" ">:<";
    400 Yfx => "rdiv" "xor";
    100 Yfx => ".";
    1 Fx => "$";
}

impl Syntax {
    #[inline]
    pub(crate) fn roles(&self, name: &str) -> Roles {
        self.operators.get(name).copied().unwrap_or_else(|| self.plain_roles(name))
    }

    fn plain_roles(&self, name: &str) -> Roles {
        let operators = match common(name) {
            [] if !self.is_iso() => swi_only(name),
            found => found,
        };
        let mut roles = Roles::default();
        operators.iter().for_each(|&operator| roles.set(operator));
        roles
    }

    /// Every operator in force.
    pub fn operators(&self) -> impl Iterator<Item = (&str, Operator)> {
        let plain = COMMON.iter().chain(SWI_ONLY).copied().filter(|name| !self.operators.contains_key(*name));
        let names = plain.chain(self.operators.keys().map(|name| &**name));
        names.flat_map(|name| self.operators_named(name))
    }

    /// The operators of one name.
    pub fn operators_named<'a>(&self, name: &'a str) -> impl Iterator<Item = (&'a str, Operator)> + use<'a> {
        self.roles(name).all().into_iter().flatten().map(move |found| (name, found))
    }

    pub(crate) fn operator_changes(&self) -> impl Iterator<Item = Term> {
        self.operators.iter().flat_map(|(name, roles)| {
            let pairs = roles.all().into_iter().zip(self.plain_roles(name).all());
            pairs.filter(|(now, plain)| now != plain).filter_map(|(now, plain)| {
                let Operator { priority, specifier } =
                    now.or(plain.map(|gone| Operator { priority: 0, ..gone }))?;
                let arguments = [Term::int(priority.into()), Term::atom(specifier.name()), Term::atom(name)];
                Some(Term::compound("op", arguments))
            })
        })
    }

    /// Does what `op/3` does, to all the names or, after an error, to none.
    pub fn op(
        &mut self,
        priority: TermRef<'_>,
        specifier: TermRef<'_>,
        names: TermRef<'_>,
    ) -> Result<(), Term> {
        let priority = match priority.view() {
            View::Var(_) => return Err(errors::instantiation()),
            View::Int(priority @ 0..=1200) => priority as u16,
            View::Int(_) | View::Big(_) => return Err(errors::domain("operator_priority", priority)),
            _ => return Err(errors::type_error("integer", priority)),
        };
        let specifier = Specifier::named(name_of(specifier)?)
            .ok_or_else(|| errors::domain("operator_specifier", specifier))?;
        let operator = Operator { priority, specifier };
        let names = names_in(names)?;
        names.iter().try_for_each(|name| self.permit(name, operator))?;
        names.into_iter().for_each(|name| self.define(name, operator));
        Ok(())
    }

    pub(crate) fn define(&mut self, name: &str, operator: Operator) {
        let mut roles = self.roles(name);
        roles.set(operator);
        if roles == self.plain_roles(name) {
            self.operators.remove(name);
        } else {
            self.operators.insert(name.into(), roles);
        }
    }

    fn permit(&self, name: &str, operator: Operator) -> Result<(), Term> {
        let mut roles = self.roles(name);
        roles.set(operator);
        let refused = |action| {
            let culprit = if name == "[]" { Term::build(|b| b.nil()) } else { Term::atom(name) };
            Err(errors::permission(action, "operator", culprit))
        };
        match name {
            "," => refused("modify"),
            "|" if roles.prefix.or(roles.postfix).is_some() || matches!(operator.priority, 1..=1000) => {
                refused("create")
            }
            "[]" | "{}" if self.is_iso() => refused("create"),
            _ if self.is_iso() && roles.infix.and(roles.postfix).is_some() => refused("create"),
            _ => Ok(()),
        }
    }
}

fn name_of(term: TermRef<'_>) -> Result<&str, Term> {
    match term.view() {
        View::Atom(name) => Ok(name),
        View::Nil => Ok("[]"),
        View::Var(_) => Err(errors::instantiation()),
        _ => Err(errors::type_error("atom", term)),
    }
}

/// One name or a list of them, perhaps with a module in front.
fn names_in(names: TermRef<'_>) -> Result<Vec<&str>, Term> {
    let unqualified = |term| TermRef::matches(term, ":").map_or(term, |[_, name]| name);
    let mut rest = unqualified(names);
    let mut found = Vec::new();
    loop {
        match rest.view() {
            View::Atom(name) if found.is_empty() => return Ok(vec![name]),
            View::Cons(head, tail) => {
                found.push(name_of(unqualified(head))?);
                rest = tail;
            }
            View::Nil => return Ok(found),
            View::Var(_) => return Err(errors::instantiation()),
            _ => return Err(errors::type_error("list", names)),
        }
    }
}
