//! `cells battery new`: a small battery that passes `lint` and `test`, to start from.

use std::path::Path;

use cells_platform::batteries::{Battery, folder};
use cells_platform::{Code, Error, Result};

use super::write_file;
use crate::output;

const RULES: &str = "\
%% Battery: {id} v0.1.0
%% Title: {id}
%% Requires: (nothing)
%% Tags: example
%% Description: Which items are over their limit.

battery_module('{id}', '0.1.0', auto).

battery_export('{id}', '{prefix}_over/2',
    '{prefix}_over(Item, Excess) — its newest level is above its limit, by Excess.').

battery_input('{id}', item, attribute(level), number, key, 'How much there is.').
battery_input('{id}', item, attribute(limit), number, default(100), 'How much is allowed.').

{prefix}_over(Item, Excess) :-
    core_newest(Item, level, Level),
    core_newest(Item, limit, 100, Limit),
    Level > Limit,
    Excess is Level - Limit.
";

const EXAMPLE: &str = "\
% A worked example. Each goal is followed by what holds of its answer.

attribute(tank, level, 120).

example({prefix}_over(Item, Excess),
        Item-Excess == tank-20).
";

const TESTS: &str = "\
% Tests, with all(Template, Goal, Expected), with(Facts, Goal) and throws(Goal, Error).

attribute(tank, level, 120).

test(the_newest_level_counts) :- with([attribute(tank, level, 80)], \\+ {prefix}_over(tank, _)).
test(a_limit_may_be_set) :- with([attribute(tank, limit, 50)], all(E, {prefix}_over(tank, E), [70])).
";

pub fn run(path: &Path) -> Result<()> {
    let id = folder::name(path).replace('_', "-");
    Battery::check_id(&id)?;
    if path.exists() {
        return Err(Error::new(Code::InvalidArgument, format!("{} exists already", path.display())));
    }
    for (name, text) in
        [(&*format!("{id}.pl"), RULES), (folder::EXAMPLE, EXAMPLE), ("checks/tests.pl", TESTS)]
    {
        write_file(&path.join(name), text.replace("{id}", &id).replace("{prefix}", &id.replace('-', "_")))?;
    }
    output::line(format_args!("made {0}: try `cells battery test {0}`", path.display()))
}
