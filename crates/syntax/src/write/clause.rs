//! Clauses laid out for people: a goal to a line, as `portray_clause/1` does.

use foldhash::{HashMap, HashSet};

use super::writer::Writer;
use super::{WriteOptions, variable_name};
use crate::{Syntax, TermRef, chars};

/// Control constructs nested deeper than this go on one line, which bounds recursion and indentation.
const DEEPEST_INDENT: usize = 100;

impl Syntax {
    /// A clause or directive with its final dot and newline, which reads back as the same term.
    ///
    /// Variables without a name in `names` become `A`, `B` and so on, or `_` if they occur once.
    pub fn portray_clause(&self, clause: TermRef<'_>, names: &[Box<str>]) -> String {
        self.portray_with(clause, &WriteOptions { names, ..WriteOptions::QUOTED })
    }

    /// As [`Self::portray_clause`], with more of the options chosen.
    pub fn portray_with(&self, clause: TermRef<'_>, options: &WriteOptions<'_>) -> String {
        let names = name_variables(clause, options.names);
        let options = WriteOptions { names: &names, spacing: true, ..*options };
        let mut layout = Layout { syntax: self, options, out: String::new() };
        layout.clause(clause);
        let mut text = layout.out;
        text.push_str(if text.ends_with(chars::is_symbol) { " .\n" } else { ".\n" });
        text
    }
}

/// How often each variable occurs.
pub(super) fn occurrences(term: TermRef<'_>) -> HashMap<u32, u32> {
    let mut counts = HashMap::default();
    term.variables().for_each(|number| *counts.entry(number).or_default() += 1);
    counts
}

/// A name for each variable, by number: the given one, `_` for one that occurs once, or a free letter.
pub fn name_variables(term: TermRef<'_>, given: &[Box<str>]) -> Vec<Box<str>> {
    let mut counts = occurrences(term);
    let mut names = vec![Box::from(""); counts.keys().max().map_or(0, |&highest| highest as usize + 1)];
    let taken: HashSet<&str> = given.iter().map(|name| &**name).collect();
    let mut letters = (0..).map(variable_name).filter(|name| !taken.contains(name.as_str()));
    for number in term.variables() {
        let Some(count) = counts.remove(&number) else { continue };
        names[number as usize] = match given.get(number as usize) {
            Some(name) if !matches!(&**name, "" | "_") => name.clone(),
            _ if count == 1 => "_".into(),
            _ => letters.next().unwrap_or_default().into(),
        };
    }
    names
}

struct Layout<'a> {
    syntax: &'a Syntax,
    options: WriteOptions<'a>,
    out: String,
}

impl Layout<'_> {
    fn term(&mut self, term: TermRef<'_>, priority: u16, operand: bool) {
        Writer::new(self.syntax, &self.options, &mut self.out).write(term, priority, operand);
    }

    fn new_line(&mut self, indent: usize) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(' ', indent));
    }

    /// The arguments of `name/N`, unless the program has changed that operator.
    fn construct<'t, const N: usize>(&self, term: TermRef<'t>, name: &str) -> Option<[TermRef<'t>; N]> {
        term.matches(name).filter(|_| !self.syntax.operators.contains_key(name))
    }

    fn clause(&mut self, clause: TermRef<'_>) {
        if let Some([goal]) = self.construct(clause, ":-") {
            self.out.push_str(":- ");
            return self.term(goal, 1199, true);
        }
        for neck in [":-", "-->", "=>"].into_iter().filter(|neck| self.syntax.roles(neck).any()) {
            if let Some([head, body]) = self.construct(clause, neck) {
                self.term(head, 1199, true);
                self.out.extend([" ", neck]);
                self.new_line(4);
                return self.conjunction(body, 4);
            }
        }
        self.term(clause, 1200, false);
    }

    fn conjunction(&mut self, mut goals: TermRef<'_>, indent: usize) {
        while let Some([first, rest]) = goals.matches(",")
            && self.out.len() <= self.options.limit
        {
            self.goal(first, indent);
            self.out.push(',');
            self.new_line(indent);
            goals = rest;
        }
        self.goal(goals, indent);
    }

    fn is_control(&self, goal: TermRef<'_>) -> bool {
        [",", ";", "->", "*->"].iter().any(|name| self.construct::<2>(goal, name).is_some())
    }

    fn goal(&mut self, goal: TermRef<'_>, indent: usize) {
        if indent > DEEPEST_INDENT {
            self.term(goal, 999, true);
        } else if self.is_control(goal) {
            self.block(goal, indent);
        } else if let Some([negated]) = self.construct(goal, "\\+") {
            self.out.push_str("\\+ ");
            if self.is_control(negated) {
                self.goal(negated, indent + 3)
            } else {
                self.term(negated, 900, true)
            }
        } else {
            self.term(goal, 999, true);
        }
    }

    /// A control construct in parentheses, with its operators in the margin.
    fn block(&mut self, goal: TermRef<'_>, indent: usize) {
        if goal.matches::<2>(",").is_some() {
            self.out.push_str("( ");
            self.conjunction(goal, indent + 2);
        } else {
            self.out.push_str("(   ");
            let mut branches = goal;
            while let Some([first, rest]) = self.construct(branches, ";")
                && self.out.len() <= self.options.limit
            {
                self.branch(first, indent);
                self.new_line(indent);
                self.out.push_str(";   ");
                branches = rest;
            }
            self.branch(branches, indent);
        }
        self.new_line(indent);
        self.out.push(')');
    }

    fn branch(&mut self, branch: TermRef<'_>, indent: usize) {
        for (arrow, margin) in [("->", "->  "), ("*->", "*-> ")] {
            if let Some([condition, action]) = self.construct(branch, arrow) {
                self.conjunction(condition, indent + 4);
                self.new_line(indent);
                self.out.push_str(margin);
                return self.conjunction(action, indent + 4);
            }
        }
        self.conjunction(branch, indent + 4);
    }
}
