% A tense crypt. Each goal is followed by what holds of its answer.

attribute(crypt, threat, 60).
attribute(rat, max_threat, 20).
attribute(wight, min_threat, 50).
attribute(director, tense_event, ambush).

example(pacing_state(crypt, X),
        X == tense).

example(difficulty_modifier(crypt, X),
        X == 1.3).

example(spawn_eligible(X, crypt),
        X == wight).

example(director_event(crypt, X),
        X == ambush).
