% Director: tests of every export.

test('states start at their thresholds') :-
    with([attribute(z, threat, 90), attribute(z, threat, 5), attribute(y, threat, 80),
          attribute(director, peak_modifier, 2)],
         ( all(X, threat_level(z, X), [5]),
           all(X-Y, pacing_state(X, Y), [z-calm, y-peak]),
           all(X, pacing_state(empty, X), [recovery]),
           all(X, difficulty_modifier(y, X), [2]) )).

test('an enemy keeps to its zones') :-
    with([attribute(eel, spawn_zone, lake)],
         ( spawn_eligible(eel, lake),
           \+ spawn_eligible(eel, hill) )).

test('a tense crypt') :-
    with([attribute(crypt, threat, 60), attribute(rat, max_threat, 20), attribute(wight, min_threat, 50),
          attribute(director, tense_event, ambush)],
         ( all(X, pacing_state(crypt, X), [tense]),
           all(X, difficulty_modifier(crypt, X), [1.3]),
           all(X, spawn_eligible(X, crypt), [wight]),
           all(X, director_event(crypt, X), [ambush]) )).
