% Core: tests of every export.

attribute(b, hp, 1).
attribute(a, hp, 2).
attribute(b, hp, 3).

test('the newest value, once a subject') :-
    all(S-V, core_newest(S, hp, V), [b-3, a-2]),
    \+ core_newest(b, hp, 1),
    core_newest(c, hp, 9, 9),
    \+ core_newest(a, hp, 9, 9).

test('a key joins atoms and numbers') :-
    core_key([level, 5, x], level_5_x).

test('three spellings of a date') :-
    core_day(19782, 19782),
    core_day(20240229, 19782),
    core_day('2024-02-29', 19782),
    core_day('1969-12-31', -1),
    core_day(20000301, 11017).

test('what is no date') :-
    \+ core_day(21000229, _),
    \+ core_day(20241301, _),
    \+ core_day('2024-0x-01', _),
    throws(core_require_day(soon, _), domain_error(date, soon)).

test('today comes from facts alone') :-
    \+ core_today(_),
    throws(core_require_today(_), existence_error(_, _)),
    with([attribute(today, year, 1970), attribute(today, month, 2), attribute(today, day, 1)], core_today(31)),
    with([attribute(today, absolute_days, 5), attribute(today, date, 20240229)], core_require_today(5)).

test('extremes and averages need an element') :-
    core_max_list([1, 3, 2], 3),
    core_min_list([2, 1], 1),
    core_mean([1, 2], 1.5),
    \+ core_max_list([], _),
    \+ core_min_list([], _),
    \+ core_mean([], _).

test('a median compares by value') :-
    core_median([3, 1, 2.5], 2.5),
    core_median([4, 1, 3, 2], 2.5),
    \+ core_median([], _).

test('the first wins a tie') :-
    core_argmax([1-a, 2-b, 2-c], b),
    \+ core_argmax([2-b, 2-c], c),
    core_argmin([1-z, 1-a], z),
    \+ core_argmin([], _).

test('clamping') :-
    core_clamp(0, 1, 5, 1),
    core_clamp(9, 1, 5, 5),
    core_clamp(3, 1, 5, 3).

test('short lists are fine') :-
    core_take(2, [a, b, c], [a, b]),
    core_take(5, [a], [a]),
    core_drop(1, [a, b], [b]),
    core_drop(5, [a], []),
    core_last([a, b], b),
    \+ core_last([], _).

test('sorting keeps duplicates') :-
    core_msort([b, a, b], [a, b, b]),
    core_keysort([b-2, a-9, b-1], [a-9, b-2, b-1]).

test('only adjacent keys group') :-
    core_group_pairs([a-1, a-2, b-3, a-4], [a-[1, 2], b-[3], a-[4]]).

test('elements are compared, not unified') :-
    core_unique([b, X, b, Y, X], U),
    U == [b, X, Y],
    core_subtract([a, X, b, a], [a], R),
    R == [X, b].

test('ranges include both ends') :-
    all(X, core_between(1, 3, X), [1, 2, 3]),
    \+ core_between(1, 3, 4),
    core_numlist(2, 3, [2, 3]),
    core_numlist(3, 2, []).

test('flattening is deep') :-
    core_flatten([a, [[X], []], [b]], F),
    F == [a, X, b].

test('pairs') :-
    core_zip([a], [1], P),
    core_keys(P, [a]),
    core_values(P, [1]),
    \+ core_zip([a], [], _).

test('goals over lists') :-
    core_include(atom, [a, 1], [a]),
    core_exclude(atom, [a, 1], [1]),
    core_foldl(atom_concat, [a, b], c, bac),
    core_forall(member(X, [1, 2]), X > 0),
    \+ core_forall(member(Y, [1, 2]), Y > 1).
