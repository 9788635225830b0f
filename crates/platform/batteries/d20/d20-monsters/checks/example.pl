% Looking up a goblin. Each goal is followed by what holds of its answer.

example(monster_cr(goblin, X),
        X == 0.25).

example(monster_xp(goblin, X),
        X == 50).

example(d20_monster_attack(goblin, X, Y, Z, W),
        X-Y-Z-W == 4-'1d6'-2-slashing).

example(monster_type(X, construct),
        X == stone_golem).
