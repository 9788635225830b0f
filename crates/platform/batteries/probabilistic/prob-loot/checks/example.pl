% Loot odds: a worked example. Each goal is followed by what holds of its answer.

relation(troll, can_drop, hide).
relation(troll, can_drop, amulet).
attribute(amulet, rarity, rare).

example(expected_drops(troll, amulet, 50, Count),
        Count =:= 5).

% The chance of leaving with nothing.
example(probability(\+ drop_occurs(troll, _), P),
        abs(P - 0.27) < 1.0e-9).
