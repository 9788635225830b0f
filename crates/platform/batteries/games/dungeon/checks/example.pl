% A vault behind a lock. Each goal is followed by what holds of its answer.

attribute(vault, requires_key, brass).
relation(gate, connects_to, hall).
relation(hall, connects_to, vault).
relation(ana, has_item, brass).

example(findall(X, dungeon_path(ana, gate, X), All),
        All == [[gate, hall], [gate, hall, vault]]).

example(dungeon_path(bo, gate, X),
        X == [gate, hall]).

example(\+ room_accessible(bo, vault), true).
