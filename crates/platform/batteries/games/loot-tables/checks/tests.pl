% Loot tables: tests of every export.

test('conditions on a player need one') :-
    with([relation(s, can_drop, i), attribute(i, loot_conditions, [always, player_level_gte(5), player_has(map)]),
          attribute(p, level, 5), relation(p, has_item, map)],
         ( all(X, eligible_loot(s, p, X), [i]),
           \+ eligible_loot(s, novice, _),
           \+ eligible_loot(s, _),
           \+ condition_met(typo, p) )).

test('the hour sets the time and a stated chance wins') :-
    with([attribute(world, hour, 23), relation(s, can_drop, i), attribute(i, drop_chance, 150)],
         ( condition_met(time(night), p),
           condition_met(moon(crescent), p),
           \+ condition_met(weather(rain), p),
           all(X, drops_at(s, i, X), [[]]),
           all(X, rarity_tier(i, X), [common]),
           all(X, loot_chance(s, i, X), [100]) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(eligible_loot(_, _, _), instantiation_error).

test('a fang that drops only at night') :-
    with([relation(wolf, can_drop, pelt), relation(wolf, can_drop, fang), attribute(fang, rarity, rare),
          attribute(fang, loot_conditions, [time(night)])],
         ( all(X, drops(wolf, X), [pelt, fang]),
           all(X, eligible_loot(wolf, X), [pelt]),
           all(X, rarity_tier(X, rare), [fang]),
           all(X, loot_chance(wolf, fang, X), [10]) )).
