% Square-grid geometry: tests of every export.

test('walls block sight from both ends') :-
    with([grid_pos(p, 0, 0), grid_pos(q, 2, 1), grid_blocked(1, 1)],
         ( \+ grid_los(p, q),
           \+ grid_los(q, p),
           grid_los_xy(0, 0, 1, 1),
           grid_los_xy(0, 0, 0, 0),
           all(X, grid_cover(p, q, X), [total]),
           \+ cover_ac_bonus(total, _) )).

test('a creature that moved leaves its square') :-
    with([grid_pos(p, 0, 0), grid_pos(q, 5, 5), grid_pos(q, 1, 1), grid_blocked(2, 2)],
         ( all(X, grid_adjacent(p, X), [q]),
           grid_in_range(p, q, 1),
           \+ grid_in_range(p, q, 0),
           \+ grid_occupied(5, 5),
           all(X-Y, grid_occupied(X, Y), [0-0, 1-1]),
           all(X, grid_in_burst(2, 2, 1, X), [q]),
           all(X, grid_cover(p, q, X), [none]),
           \+ grid_push_dest(p, q, _, _) )).

test('an archer shoots past an ally') :-
    with([grid_pos(archer, 0, 0), grid_pos(knight, 2, 0), grid_pos(orc, 3, 0)],
         ( all(X, grid_distance(archer, orc, X), [3]),
           all(X, grid_cover(archer, orc, X), [half]),
           all(X, cover_ac_bonus(half, X), [2]),
           all(X-Y, grid_push_dest(knight, orc, X, Y), [4-0]) )).
