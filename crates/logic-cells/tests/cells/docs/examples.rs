//! The `console` blocks of the README and the docs print what they show.

use std::fs;
use std::path::Path;

use super::pages;
use crate::support::{CELLS, Home, Outcome, assert_contains, has_swipl, repository};

/// It needs a server and a browser, so the console's tests follow it.
const RUN_BY_THE_CONSOLE: &str = "docs/tutorial-pricing.md";

/// A script that makes what a page takes for granted.
fn setting(name: &str, page: &str) -> String {
    let pricing = "cells load pricing examples/discount_rules.pl";
    match name {
        "docs/admission.md" => {
            "echo 'countup(N, N). countup(I, N) :- I < N, J is I + 1, countup(J, N). grow(X) :- grow(f(X)). \
             edge(a, b). reach(X, Y) :- edge(X, Y). reach(X, Z) :- reach(X, Y), edge(Y, Z).' > routes.pl
             echo 'app([], L, L). app([H|T], L, [H|R]) :- app(T, L, R).' > lists.pl"
                .into()
        }
        "docs/cli.md" | "docs/tools.md" => pricing.into(),
        "docs/explanations.md" => format!(
            r"{pricing}
              cells assert refunds ':- dynamic banned/1, damaged/1' 'days(o17, 34)' \
                'may_refund(O) :- days(O, Days), Days =< 30, \+ banned(O)' 'may_refund(O) :- damaged(O)'"
        ),
        "docs/files.md" => r#"printf 'id,name,pay\n007,"Bond, J",1250.5\n012,,2\n' > agents.csv"#.into(),
        "docs/probability.md" => {
            format!("cat > house.pl <<'END'{}END", blocks(page, "prolog").next().unwrap())
        }
        "docs/tiers.md" => "cells assert shop 'price(tea, 4)'".into(),
        "docs/tutorial-refunds.md" => "cp examples/refunds/* .".into(),
        _ => String::new(),
    }
}

pub fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

/// Runs the page's commands in a new home, and counts them. In what it shows, `…` stands for any text.
fn follow(name: &str, page: &str) -> usize {
    let blocks = blocks(page, "console");
    let commands: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    let home = Home::new();
    std::os::unix::fs::symlink(repository("examples"), home.path().join("examples")).unwrap();
    let path = format!("{}:{}", Path::new(CELLS).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let shell = |script: &str| Outcome::of(home.command("sh").args(["-ec", script]).env("PATH", &path), "");
    shell(&setting(name, page)).with_status(0);
    for command in &commands {
        let command = command.replace("\\\n", "").replace("cargo run --release --", "cells");
        let (command, shown) = command.split_once('\n').unwrap_or((&command, ""));
        let Outcome { stdout, stderr, status } = shell(command);
        let fails = ["error[", "FAILED", "does not hold"].iter().any(|sign| shown.contains(sign));
        assert_eq!(status != 0, fails, "{name}: {command}: {stderr}");
        assert_contains(stdout + &stderr, &Vec::from_iter(shown.split(['\n', '…']).map(str::trim)));
    }
    commands.len()
}

#[test]
fn every_page_prints_what_it_shows() {
    let can_run = |name: &String| name != RUN_BY_THE_CONSOLE && (name != "docs/tiers.md" || has_swipl());
    let read = |name: &str| fs::read_to_string(repository(name)).unwrap();
    let commands: usize = pages().into_iter().filter(can_run).map(|name| follow(&name, &read(&name))).sum();
    assert!(commands > 50, "only {commands} commands were found");
}
