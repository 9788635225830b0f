% Dungeons: tests of every export.

test('loops and detours give one shortest path to each room') :-
    with([relation(x, connects_to, y), relation(y, connects_to, x), relation(y, connects_to, z),
          relation(x, connects_to, z)],
         ( all(X, dungeon_path(p, x, X), [[x, y], [x, z]]),
           room_connected(y, z),
           \+ room_connected(z, y),
           all(X, room_accessible(p, X), [x, y, z]) )).

test('both ways of clearing count') :-
    with([relation(d, has_room, x), relation(d, has_room, y), relation(p, cleared_room, x), relation(p_d, cleared, y),
          relation(q, cleared_room, x)],
         ( all(X, room_cleared(p, X), [x, y]),
           all(X, room_cleared(q, d, X), [x]),
           all(X, dungeon_complete(p, X), [d]),
           \+ dungeon_complete(q, d),
           \+ dungeon_complete(p, empty) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(room_accessible(_, _), instantiation_error),
    throws(dungeon_path(_, x, _), instantiation_error),
    throws(dungeon_complete(_, _), instantiation_error).

test('a vault behind a lock') :-
    with([relation(gate, connects_to, hall), relation(hall, connects_to, vault),
          attribute(vault, requires_key, brass), relation(ana, has_item, brass)],
         ( all(X, dungeon_path(ana, gate, X), [[gate, hall], [gate, hall, vault]]),
           all(X, dungeon_path(bo, gate, X), [[gate, hall]]),
           \+ room_accessible(bo, vault) )).
