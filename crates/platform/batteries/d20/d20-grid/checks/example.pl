% An archer shoots past an ally. Each goal is followed by what holds of its answer.

grid_pos(archer, 0, 0).
grid_pos(knight, 2, 0).
grid_pos(orc, 3, 0).

example(grid_distance(archer, orc, X),
        X == 3).

example(grid_cover(archer, orc, X),
        X == half).

example(cover_ac_bonus(half, X),
        X == 2).

example(grid_push_dest(knight, orc, X, Y),
        X-Y == 4-0).
