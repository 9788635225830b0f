//! An explanation as a text tree, or as a Graphviz graph.

use super::{Explanation, Form, Kind, Step, Unmet};

/// What both forms draw.
struct Node {
    label: String,
    /// Graphviz attributes.
    style: &'static str,
    children: Vec<Node>,
}

const PLAIN: &str = "shape=plaintext";
const RULE: &str = "shape=box, style=rounded";
const FACT: &str = "shape=box, style=filled, fillcolor=\"#e3f2e1\"";
const FAILED: &str = "shape=box, style=filled, fillcolor=\"#fbe3e1\"";

/// The explanation with its tree in that form.
pub fn in_form(mut explanation: Explanation, form: Form) -> Explanation {
    if form == Form::Json {
        return explanation;
    }
    let verdict = if explanation.holds.is_some() { "does not hold" } else { "is not shown to hold" };
    let root = match (explanation.proof.take(), explanation.why_not.take()) {
        (Some(step), _) => proof(&step),
        (_, unmet) => Node {
            label: format!("{} {verdict}", explanation.goal),
            style: FAILED,
            children: failures(&unmet.unwrap_or_default()),
        },
    };
    let mut out = String::new();
    if form == Form::Text {
        tree(&root, "", "", &mut out);
        explanation.text = Some(out);
    } else {
        graph(&root, &mut 0, &mut out);
        explanation.graphviz = Some(format!("digraph explanation {{\n  rankdir=LR;\n{out}}}\n"));
    }
    explanation
}

fn proof(Step { goal, kind, origin, children }: &Step) -> Node {
    let (label, style) = match kind {
        Kind::Goal | Kind::Rule | Kind::Aggregate => (goal.clone(), RULE),
        Kind::Builtin => (goal.clone(), PLAIN),
        Kind::Fact if origin.sources.is_empty() => (format!("{goal}  [fact]"), FACT),
        Kind::Fact => (format!("{goal}  [fact from {}]", origin.sources.join(", ")), FACT),
        Kind::Negation => (format!("not {goal}"), PLAIN),
        Kind::Effect => (format!("{goal}  [simulated]"), PLAIN),
        Kind::Repeated => (format!("{goal}  [shown above]"), PLAIN),
        Kind::CutOff => (format!("{goal}  [holds; proof left out]"), PLAIN),
    };
    Node { label, style, children: children.iter().map(proof).collect() }
}

/// The unmet conditions, each under its rule.
fn failures(all: &[Unmet]) -> Vec<Node> {
    let condition = |unmet: &Unmet| {
        let similar = unmet.similar.iter().map(|fact| Node {
            label: format!("there is {fact}"),
            style: FACT,
            children: Vec::new(),
        });
        let children = similar.chain(unmet.proof.iter().map(proof)).chain(failures(&unmet.because)).collect();
        Node { label: unmet.message.clone(), style: FAILED, children }
    };
    let under_rule = |same: &[Unmet]| {
        let children = same.iter().map(condition).collect();
        match same[0].origin.rule.clone() {
            Some(label) => vec![Node { label, style: RULE, children }],
            None => children,
        }
    };
    all.chunk_by(|a, b| a.origin.rule == b.origin.rule).flat_map(under_rule).collect()
}

fn tree(node: &Node, branch: &str, indent: &str, out: &mut String) {
    // A source's name is anyone's text, and must not draw lines of its own.
    *out += &format!("{branch}{}\n", node.label.replace(char::is_control, " "));
    for (index, child) in node.children.iter().enumerate() {
        let (branch, rail) =
            if index + 1 == node.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        tree(child, &format!("{indent}{branch}"), &format!("{indent}{rail}"), out);
    }
}

fn graph(node: &Node, count: &mut usize, out: &mut String) {
    let own = std::mem::replace(count, *count + 1);
    let label = node
        .label
        .replace(char::is_control, " ")
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;");
    *out += &format!("  n{own} [label=\"{label}\", {}];\n", node.style);
    for child in &node.children {
        *out += &format!("  n{own} -> n{count};\n");
        graph(child, count, out);
    }
}
