% One quest leads to another. Each goal is followed by what holds of its answer.

attribute(dragon, requires_quest, rats).
attribute(dragon, requires_level, 10).
relation(world, quest_exists, rats).
relation(world, quest_exists, dragon).

example(quest_available(ana, X),
        X == rats).

example(findall(X, quest_blocked_by(ana, dragon, X), All),
        All == [requires_quest(rats), requires_level(10)]).
