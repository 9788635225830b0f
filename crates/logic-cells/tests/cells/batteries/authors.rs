//! `cells battery new`, `lint`, `test` and `vendor`.

use std::fs;

use serde_json::{Value, json};

use super::edit;
use crate::support::{Home, Outcome, assert_contains, has_swipl, repository};

#[test]
fn a_new_battery_passes_until_it_is_broken() {
    let home = Home::new();
    home.ok(&["battery", "new", "water-tank"]);
    home.cells(&["battery", "new", "water-tank"]).with_status(2);
    assert_eq!(home.cells(&["battery", "lint"]).with_status(0).stderr, "1 battery, 0 warnings, 0 errors\n");
    let targets = if has_swipl() { ("iso,full,swipl", 9) } else { ("iso", 3) };
    assert_contains(
        home.ok(&["battery", "test", "--on", targets.0]),
        &[&format!("{} checks passed", targets.1)],
    );
    edit(&home, "water-tank/water-tank.pl", "\n", "\r");
    edit(&home, "water-tank/water-tank.pl", "Level - Limit", "Level + Limit");
    assert_contains(home.cells(&["battery", "test"]).with_status(1).stdout, &["failed(a_limit_may_be_set)"]);
}

#[test]
fn lint_finds_what_is_forbidden_unportable_or_untrue_and_sign_refuses_it() {
    let home = Home::new();
    home.ok(&["battery", "new", "tank"]);
    let faults = ":- table t/0.\nbattery_export(tank, 'gone/1', 'gone(X) — absent').\n\
        t :- shell(ls), nb_setval(a, 1), msort([], _), is_daytime.\ncore_last(_, _).\ntank_over(Item, Excess) :-";
    edit(&home, "tank/tank.pl", "tank_over(Item, Excess) :-", faults);
    let said = home.cells(&["battery", "lint", "tank"]).with_status(1).stderr;
    assert_contains(
        said,
        &[
            "shell/1",
            "nb_setval/2 has an effect",
            "msort/2 is not in every Prolog",
            "is_daytime/0 is called",
            "gone/1 is exported, and not defined",
            "would drop this directive",
            "system module",
        ],
    );
    home.cells(&["battery", "sign"]).with_status(1);
    assert!(!home.path().join("registry.json").exists());
}

#[test]
fn the_built_in_batteries_pass_lint_and_test_every_export() {
    let home = Home::new();
    let roots = ["crates/cell/system", "crates/platform/batteries"].map(repository);
    let [system, others] = roots.each_ref().map(|root| root.to_str().unwrap());
    // The one warning is of `explain`, which calls the explainer.
    assert_contains(
        home.cells(&["battery", "lint", system, others]).with_status(0).stderr,
        &["48 batteries, 1 warning,"],
    );
    for folder in roots.iter().flat_map(|root| cells_platform::batteries::folder::find(root).unwrap()) {
        let tests = fs::read_to_string(folder.join("checks/tests.pl")).unwrap();
        for export in cells_platform::batteries::folder::read(&folder).unwrap().exports {
            assert!(tests.contains(&*export.predicate.name), "{} has no test", export.predicate);
        }
    }
}

#[test]
fn vendored_batteries_run_elsewhere_and_edits_are_never_lost() {
    let home = Home::new();
    let vendor = |more: &[&str]| home.cells(&[&["battery", "vendor", "--dir", "lib"], more].concat());
    assert_eq!(
        vendor(&["loot-tables"]).with_status(0).stdout,
        "core 1.0.0\nloot-tables 1.0.0\nworld 1.0.0\n"
    );
    let lock: Value =
        serde_json::from_slice(&fs::read(home.path().join("lib/batteries.lock.json")).unwrap()).unwrap();
    let sum =
        cells_platform::batteries::signing::checksum(fs::read(home.path().join("lib/world.pl")).unwrap());
    assert_eq!(lock["batteries"]["world"], json!({"files": {"world.pl": sum}, "version": "1.0.0"}));
    if has_swipl() {
        let goal = "assertz(attribute(world, hour, 22)), world_time(T), print(T)";
        let ran =
            Outcome::of(home.command("swipl").args(["-q", "-g", goal, "-t", "halt", "lib/batteries.pl"]), "");
        assert_eq!((&*ran.stdout, &*ran.stderr), ("night", ""));
    }
    home.ok(&["load", "default", "lib/core.pl", "lib/world.pl"]);

    for file in ["lib/world.pl", "lib/batteries.pl", "lib/batteries.lock.json"] {
        let text = fs::read_to_string(home.path().join(file)).unwrap();
        home.file(file, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    vendor(&[]).with_status(0);
    vendor(&["world"]).with_status(0);

    edit(&home, "lib/world.pl", "night", "dark");
    assert_contains(vendor(&[]).with_status(1).stdout, &["world 1.0.0 (modified)"]);
    vendor(&["world"]).with_status(2);
    vendor(&["--remove", "world"]).with_status(2);
    home.file("lib/combat.pl", "mine.");
    vendor(&["combat"]).with_status(2);
    vendor(&["--force", "world"]).with_status(0);
    vendor(&["--remove", "world", "loot-tables", "core"]).with_status(0);
    assert_eq!(home.path().join("lib").read_dir().unwrap().count(), 1);
}
