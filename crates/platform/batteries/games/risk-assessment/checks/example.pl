% A knight sizes up a wolf. Each goal is followed by what holds of its answer.

attribute(knight, hp, 100).
attribute(knight, base_damage, 10).
attribute(wolf, hp, 25).
attribute(wolf, base_damage, 10).

example(fight_outcome_summary(knight, wolf, X, Y, Z),
        X-Y-Z == 3-20-0.8).

example(recommended_action(knight, wolf, X),
        X == fight).

example(kills_to_exhaust(knight, wolf, 100, X),
        X == 4).
