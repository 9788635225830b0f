% Loot odds: tests of every export.

relation(rat, can_drop, tail).
relation(rat, can_drop, tail).

test('rarity sets the chance') :-
    all(P, ( member(R, [common, uncommon, rare, epic, legendary]),
             with([attribute(tail, rarity, R)], drop_probability(rat, tail, P)) ),
        [0.7, 0.3, 0.1, 0.03, 0.01]).

test('a stated chance wins, and is held within 0 and 1') :-
    all(P, ( member(C, [25, 150, -5]), with([attribute(tail, drop_chance, C)], drop_probability(rat, tail, P)) ),
        [0.25, 1.0, 0.0]).

test('only a chance of 100 is guaranteed') :-
    with([attribute(tail, drop_chance, 100)], all(S-I, guaranteed_drop(S, I), [rat-tail])),
    with([attribute(tail, drop_chance, 99)], \+ guaranteed_drop(_, _)).

test('a drop that is stated twice is one drop') :-
    all(I-P, probability(drop_occurs(rat, I), P), [tail-0.7]),
    psuccess(drop_occurs(rat, tail), 0.7).

test('an unmet condition leaves no chance') :-
    with([attribute(tail, drop_chance, 100), attribute(tail, loot_conditions, [weather(storm)])],
        ( drop_probability(rat, tail, 0.0),
          \+ guaranteed_drop(rat, tail),
          with([attribute(world, weather, storm)], guaranteed_drop(rat, tail)) )).

test('what a source never drops') :-
    \+ drop_probability(rat, crown, _),
    probability(drop_occurs(rat, crown), 0.0).

test('yield grows with kills') :-
    expected_drops(rat, tail, 10, 7.0),
    expected_drops(rat, tail, 0, 0.0),
    throws(expected_drops(rat, tail, -1, _), domain_error(not_less_than_zero, -1)).

test('drop_occurs/2 refuses a plain call') :-
    throws(drop_occurs(rat, tail), permission_error(call, weighted_predicate, _)).
