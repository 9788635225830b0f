%% Battery: inventory v1.0.0
%% Title: Inventory
%% Requires: (nothing)
%% Tags: items, equipment
%% Description: What a player carries, how much more fits, and what is equipped.

battery_module(inventory, '1.0.0', auto).

battery_export(inventory, 'can_carry/2',
    'can_carry(Player, Item) — a slot is free and the item''s weight fits.').
battery_export(inventory, 'inventory_full/1',
    'inventory_full(Player) — it holds max_slots items, or has reached max_carry_weight.').
battery_export(inventory, 'carrying_weight/2',
    'carrying_weight(Player, Weight) — the weight of all that it holds.').
battery_export(inventory, 'item_count/2',
    'item_count(Player, Count) — how many items it holds, counting each copy.').
battery_export(inventory, 'has_item/2',
    'has_item(Player, Item) — each kind of item once.').
battery_export(inventory, 'item_in_slot/3',
    'item_in_slot(Player, Slot, Item) — a slot goes by its slot_type or by its own name.').
battery_export(inventory, 'slot_available/2',
    'slot_available(Player, Slot) — one of the player''s slots of that name is empty, or none of that name is \
stated.').

battery_input(inventory, player, relation(has_item), ref(item), optional, 'One fact for each copy.').
battery_input(inventory, player, attribute(max_carry_weight), number, default(50), 'A limit on what it carries.').
battery_input(inventory, player, attribute(max_slots), number, default(20), 'A limit on what it carries.').
battery_input(inventory, player, relation(equipped_in), ref(slot), optional, 'One of its equipment slots.').
battery_input(inventory, player, relation(owns_slot), ref(slot), optional, 'One of its equipment slots.').
battery_input(inventory, item, attribute(weight), number, default(1), 'The weight of one.').
battery_input(inventory, slot, relation(contains), ref(item), optional, 'What is equipped there.').
battery_input(inventory, slot, attribute(slot_type), atom, optional, 'Such as head or ring.').

can_carry(Player, Item) :-
    core_given([Player, Item], can_carry/2),
    inventory_slot_left(Player),
    carrying_weight(Player, Carried),
    core_newest(Item, weight, 1, Weight),
    core_newest(Player, max_carry_weight, 50, Limit),
    Carried + Weight =< Limit + 1.0e-9.

inventory_full(Player) :-
    (   inventory_slot_left(Player)
    ->  carrying_weight(Player, Carried),
        core_newest(Player, max_carry_weight, 50, Limit),
        Carried >= Limit - 1.0e-9
    ;   true
    ).

inventory_slot_left(Player) :-
    item_count(Player, Count),
    core_newest(Player, max_slots, 20, Slots),
    Count < Slots.

carrying_weight(Player, Weight) :-
    core_given([Player], carrying_weight/2),
    findall(Each, ( relation(Player, has_item, Item), core_newest(Item, weight, 1, Each) ), Weights),
    sum_list(Weights, Weight).

item_count(Player, Count) :-
    core_given([Player], item_count/2),
    findall(Item, relation(Player, has_item, Item), Items),
    length(Items, Count).

has_item(Player, Item) :- core_related(Player, has_item, Item).

item_in_slot(Player, Slot, Item) :-
    inventory_slot(Player, Slot, Id),
    core_related(Id, contains, Item).

slot_available(Player, Slot) :-
    core_given([Player], slot_available/2),
    (   nonvar(Slot),
        \+ inventory_slot(Player, Slot, _)
    ->  true
    ;   setof(Slot, Id^inventory_empty_slot(Player, Slot, Id), Free),
        member(Slot, Free)
    ).

inventory_empty_slot(Player, Slot, Id) :-
    inventory_slot(Player, Slot, Id),
    \+ relation(Id, contains, _).

inventory_slot(Player, Slot, Id) :-
    setof(Own, ( relation(Player, equipped_in, Own) ; relation(Player, owns_slot, Own) ), Ids),
    member(Id, Ids),
    ( Slot == Id -> true ; core_newest(Id, slot_type, Id, Slot) ).
