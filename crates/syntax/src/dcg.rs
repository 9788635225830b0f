//! Grammar rules, translated to clauses. Variables keep their numbers, and new ones follow them.

use crate::{Builder, Term, TermRef, View, errors};

/// The clause for `Head --> Body`, as `dcg_translate_rule/2` gives it.
pub fn rule(head: TermRef<'_>, body: TermRef<'_>) -> Result<Term, Term> {
    let mut translator = Translator::beyond(&[head, body]);
    let (from, to) = (translator.fresh(), translator.fresh());
    translator.out.compound(":-", 2);
    if let Some([head, pushback]) = head.matches(",") {
        let middle = translator.fresh();
        translator.nonterminal(head, from, to)?;
        translator.out.compound(",", 2);
        translator.body(body, from, middle)?;
        translator.body(pushback, to, middle)?;
    } else {
        translator.nonterminal(head, from, to)?;
        translator.body(body, from, to)?;
    }
    Ok(translator.out.finish())
}

/// As [`rule`], with leading terminals moved into the head, where they select the clause.
pub(crate) fn indexed_rule(head: TermRef<'_>, body: TermRef<'_>) -> Result<Term, Term> {
    let clause = rule(head, body)?;
    let Some([new_head, new_body]) = clause.as_ref().matches(":-") else { return Ok(clause) };
    let (first, rest) = new_body.matches(",").map_or((new_body, None), |[first, rest]| (first, Some(rest)));
    let leading = body.matches(",").map_or(body, |[leading, _]| leading);
    let is_terminals = matches!(leading.view(), View::Nil | View::Cons(..) | View::String(_));
    let Some([from, terminals]) = first.matches("=").filter(|_| is_terminals) else { return Ok(clause) };
    let head = new_head.map_variables(|number, out| match from.as_var() {
        Some(from) if from == number => out.term(terminals),
        _ => out.var(number),
    });
    Ok(match rest {
        Some(rest) => Term::compound(":-", [head.as_ref(), rest]),
        None => head,
    })
}

/// `body(S0, S, Goal)`, where the goal is what `phrase/3` calls to parse from `S0` to `S`.
pub fn body(body: TermRef<'_>) -> Result<Term, Term> {
    let mut translator = Translator::beyond(&[body]);
    let (from, to) = (translator.fresh(), translator.fresh());
    translator.out.compound("body", 3);
    translator.variables(from, to);
    translator.body(body, from, to)?;
    Ok(translator.out.finish())
}

enum Task<'a> {
    Body(TermRef<'a>, u32, u32),
    Unify(u32, u32),
}

struct Translator {
    out: Builder,
    next: u32,
}

impl Translator {
    fn beyond(terms: &[TermRef<'_>]) -> Self {
        Self {
            out: Builder::default(),
            next: terms.iter().map(|term| term.variable_bound()).max().unwrap_or(0),
        }
    }

    fn fresh(&mut self) -> u32 {
        self.next += 1;
        self.next - 1
    }

    fn variables(&mut self, first: u32, second: u32) {
        self.out.var(first);
        self.out.var(second);
    }

    fn body(&mut self, body: TermRef<'_>, from: u32, to: u32) -> Result<(), Term> {
        let mut tasks = vec![Task::Body(body, from, to)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Body(body, from, to) => self.step(body, from, to, &mut tasks)?,
                Task::Unify(left, right) => {
                    self.out.compound("=", 2);
                    self.variables(left, right);
                }
            }
        }
        Ok(())
    }

    fn step<'a>(
        &mut self,
        body: TermRef<'a>,
        from: u32,
        to: u32,
        tasks: &mut Vec<Task<'a>>,
    ) -> Result<(), Term> {
        let mut args = body.args();
        match (body.view(), args.next(), args.next(), args.len()) {
            (View::Var(_), ..) => {
                self.out.compound("phrase", 3);
                self.out.term(body);
                self.variables(from, to);
            }
            (View::Nil | View::Cons(..) | View::String(_), ..) => self.terminals(body, from, to)?,
            (View::Atom("{}"), ..) => tasks.push(Task::Unify(from, to)),
            (View::Compound(name @ ("," | "->" | "*->"), _), Some(first), Some(second), 0) => {
                let middle = self.fresh();
                self.out.compound(name, 2);
                tasks.extend([Task::Body(second, middle, to), Task::Body(first, from, middle)]);
            }
            (View::Compound(";" | "|", _), Some(first), Some(second), 0) => {
                self.out.compound(";", 2);
                tasks.extend([Task::Body(second, from, to), Task::Body(first, from, to)]);
            }
            (View::Compound(":", _), Some(module), Some(inner), 0) => {
                self.out.compound(":", 2);
                self.out.term(module);
                tasks.push(Task::Body(inner, from, to));
            }
            (View::Compound("\\+", _), Some(negated), None, _) => {
                self.out.compound(",", 2);
                self.out.compound("\\+", 1);
                tasks.extend([Task::Unify(to, from), Task::Body(negated, from, self.fresh())]);
            }
            (View::Atom("!"), goal, ..) | (View::Compound("{}", _), goal, None, _) => {
                self.out.compound(",", 2);
                self.out.term(goal.unwrap_or(body));
                tasks.push(Task::Unify(to, from));
            }
            _ => self.nonterminal(body, from, to)?,
        }
        Ok(())
    }

    fn nonterminal(&mut self, mut term: TermRef<'_>, from: u32, to: u32) -> Result<(), Term> {
        while let Some([module, inner]) = term.matches(":") {
            self.out.compound(":", 2);
            self.out.term(module);
            term = inner;
        }
        match term.view() {
            View::Var(_) => return Err(errors::instantiation()),
            View::Atom(name) | View::Compound(name, _) => self.out.compound(name, term.args().len() + 2),
            _ => return Err(errors::type_error("callable", term)),
        }
        term.args().for_each(|argument| self.out.term(argument));
        self.variables(from, to);
        Ok(())
    }

    fn terminals(&mut self, list: TermRef<'_>, from: u32, to: u32) -> Result<(), Term> {
        let mut end = list;
        while let View::Cons(_, tail) = end.view() {
            end = tail;
        }
        match end.view() {
            View::Var(_) => {
                self.out.compound("append", 3);
                self.out.term(list);
                self.variables(to, from);
                return Ok(());
            }
            View::Nil => {}
            View::String(_) if end == list => {}
            _ => return Err(errors::type_error("list_or_partial_list", list)),
        }
        self.out.compound("=", 2);
        self.out.var(from);
        if let View::String(text) = list.view() {
            for c in text.chars() {
                self.out.cons();
                self.out.int(u32::from(c).into());
            }
        }
        for item in list.list_items().unwrap_or_default() {
            self.out.cons();
            self.out.term(item);
        }
        self.out.var(to);
        Ok(())
    }
}
