% A fang that drops only at night. Each goal is followed by what holds of its answer.

attribute(fang, rarity, rare).
attribute(fang, loot_conditions, [time(night)]).
relation(wolf, can_drop, pelt).
relation(wolf, can_drop, fang).

example(findall(X, drops(wolf, X), All),
        All == [pelt, fang]).

example(eligible_loot(wolf, X),
        X == pelt).

example(rarity_tier(X, rare),
        X == fang).

example(loot_chance(wolf, fang, X),
        X == 10).
