% A loaded adventurer. Each goal is followed by what holds of its answer.

attribute(anvil, weight, 45).
attribute(axe, weight, 4).
relation(ana, has_item, anvil).
relation(ana, has_item, potion).
relation(ana, has_item, potion).

example(carrying_weight(ana, X),
        X == 47).

example(item_count(ana, X),
        X == 3).

example(findall(X, has_item(ana, X), All),
        All == [anvil, potion]).

example(\+ can_carry(ana, axe), true).
