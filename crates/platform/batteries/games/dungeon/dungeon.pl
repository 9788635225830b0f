%% Battery: dungeon v1.0.0
%% Title: Dungeons
%% Requires: (nothing)
%% Tags: rooms, keys, paths
%% Description: Rooms, locked doors, routes and what has been cleared.

battery_module(dungeon, '1.0.0', auto).

battery_export(dungeon, 'room_connected/2',
    'room_connected(From, To) — a one-way passage.').
battery_export(dungeon, 'room_accessible/2',
    'room_accessible(Player, Room) — the player holds every key that the room needs; dungeon_path/3 says whether a \
way leads there.').
battery_export(dungeon, 'dungeon_path/3',
    'dungeon_path(Player, From, Path) — a shortest list of rooms, starting with From, to each other room that the \
player can reach; nearest first.').
battery_export(dungeon, 'room_cleared/2',
    'room_cleared(Player, Room) — the player has cleared it, by cleared_room or in a dungeon that has it.').
battery_export(dungeon, 'room_cleared/3',
    'room_cleared(Player, Dungeon, Room) — a room of this dungeon that the player has cleared.').
battery_export(dungeon, 'dungeon_complete/2',
    'dungeon_complete(Player, Dungeon) — it has rooms, and all are cleared.').

battery_input(dungeon, room, relation(connects_to), ref(room), optional, 'A one-way passage.').
battery_input(dungeon, dungeon, relation(has_room), ref(room), optional, 'One of its rooms.').
battery_input(dungeon, room, attribute(requires_key), atom, optional, 'Repeatable; all are needed.').
battery_input(dungeon, player, relation(has_item), atom, optional, 'A key held.').
battery_input(dungeon, player, relation(cleared_room), ref(room), optional, 'A room cleared.').
battery_input(dungeon, player_dungeon, relation(cleared), ref(room), optional, 'On the subject <player>_<dungeon>.').

room_connected(From, To) :- core_related(From, connects_to, To).

room_accessible(Player, Room) :-
    core_given([Player], room_accessible/2),
    (   var(Room)
    ->  setof(Known, dungeon_room(Known), Rooms),
        member(Room, Rooms)
    ;   true
    ),
    \+ ( attribute(Room, requires_key, Key), \+ relation(Player, has_item, Key) ).

dungeon_room(Room) :- relation(_, has_room, Room).
dungeon_room(Room) :- relation(Room, connects_to, _).
dungeon_room(Room) :- relation(_, connects_to, Room).

dungeon_path(Player, From, [From|Rooms]) :-
    core_given([Player, From], dungeon_path/3),
    core_routes(dungeon_step(Player), From, [_|Routes]),
    member(_-Backwards, Routes),
    reverse(Backwards, Rooms).

dungeon_step(Player, From, To, To) :- relation(From, connects_to, To), room_accessible(Player, To).

room_cleared(Player, Room) :-
    setof(Room, dungeon_cleared_anywhere(Player, Room), Rooms),
    member(Room, Rooms).

dungeon_cleared_anywhere(Player, Room) :- relation(Player, cleared_room, Room).
dungeon_cleared_anywhere(Player, Room) :-
    relation(Dungeon, has_room, Room),
    dungeon_cleared(Player, Dungeon, Room).

room_cleared(Player, Dungeon, Room) :-
    setof(Dungeon-Room, dungeon_cleared(Player, Dungeon, Room), Pairs),
    member(Dungeon-Room, Pairs).

dungeon_cleared(Player, Dungeon, Room) :-
    relation(Player, cleared_room, Room),
    relation(Dungeon, has_room, Room).
dungeon_cleared(Player, Dungeon, Room) :-
    ( var(Dungeon) -> relation(Dungeon, has_room, Room) ; true ),
    core_key([Player, Dungeon], Key),
    relation(Key, cleared, Room).

dungeon_complete(Player, Dungeon) :-
    core_given([Player], dungeon_complete/2),
    setof(Room, relation(Dungeon, has_room, Room), Rooms),
    \+ ( member(Each, Rooms), \+ dungeon_cleared(Player, Dungeon, Each) ).
