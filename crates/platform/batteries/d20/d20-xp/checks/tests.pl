% Encounter difficulty: tests of every export.

test('the tables hold at their ends') :-
    all(X, xp_for_cr(30, X), [155000]),
    all(X, xp_for_cr('1/8', X), [25]),
    \+ xp_for_cr(31, _),
    all(X, encounter_threshold(20, deadly, X), [12700]),
    all(X, xp_multiplier(6, X), [2.0]),
    all(X, xp_multiplier(15, X), [4.0]).

test('party size shifts the multiplier') :-
    all(X, encounter_difficulty(1, 2, [100], X), [hard]),
    all(X, encounter_difficulty(1, 6, [200], X), [trivial]),
    all(X, encounter_difficulty(1, 4, [], X), [trivial]),
    \+ encounter_difficulty(21, 4, [10], _).

test('an unknown monster is an error') :-
    catch(( party_encounter_difficulty(1, 4, [typo], _), fail ), error(existence_error(monster, typo), _), true).

test('four goblins against four beginners') :-
    with([attribute(goblin, cr, 0.25)],
         ( all(X, xp_for_cr(1/4, X), [50]),
           all(X-Y, adjusted_xp([50, 50, 50, 50], X, Y), [400-2.0]),
           all(X, party_encounter_difficulty(1, 4, [goblin, goblin, goblin, goblin], X), [deadly]) )).
