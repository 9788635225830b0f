% Fight or flee: tests of every export.

test('a wounded player flees') :-
    with([attribute(p, hp, 100), attribute(p, hp, 10), attribute(p, base_damage, 5), attribute(e, hp, 10),
          attribute(e, base_damage, 4)],
         ( all(X-Y, survival_probability(p, e, X, Y), [6-0.6]),
           all(X, recommended_action(p, e, X), [flee]) )).

test('harmless fighters divide nothing by zero') :-
    with([attribute(p, hp, 10), attribute(p, base_damage, 0), attribute(e, hp, 10), attribute(e, base_damage, 4)],
         ( all(X-Y, survival_probability(p, e, X, Y), [0-0.0]),
           all(X, kills_to_exhaust(p, e, 10, X), [0]),
           all(X, kills_to_exhaust(e, p, 10, X), [unlimited]) )).

test('a knight sizes up a wolf') :-
    with([attribute(knight, hp, 100), attribute(knight, base_damage, 10), attribute(wolf, hp, 25),
          attribute(wolf, base_damage, 10)],
         ( all(X-Y-Z, fight_outcome_summary(knight, wolf, X, Y, Z), [3-20-0.8]),
           all(X, recommended_action(knight, wolf, X), [fight]),
           all(X, kills_to_exhaust(knight, wolf, 100, X), [4]) )).
