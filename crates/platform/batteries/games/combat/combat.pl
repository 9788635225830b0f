%% Battery: combat v1.0.0
%% Title: Combat
%% Requires: (nothing)
%% Tags: combat, damage, turns
%% Description: Damage with buffs, elements and armour; who can attack; turn order.

battery_module(combat, '1.0.0', auto).

battery_export(combat, 'effective_damage/4',
    'effective_damage(Attacker, Target, Base, Final) — Base times the buff, the debuff and the resistance factor, \
less armour; rounded down, never below 0.').
battery_export(combat, 'can_attack/2',
    'can_attack(Attacker, Target) — neither is defeated, the attacker is not stunned, frozen or sleeping, and the \
target is in range.').
battery_export(combat, 'status_effect_active/2',
    'status_effect_active(Entity, Effect) — each status once.').
battery_export(combat, 'turn_order/2',
    'turn_order(Entities, Ordered) — fastest first; ties keep their order.').
battery_export(combat, 'is_defeated/1',
    'is_defeated(Entity) — its newest hp is 0 or less.').
battery_export(combat, 'resistance/3',
    'resistance(Entity, Type, Factor) — 0 if immune; else the value of resist_<type> or weak_<type>; else 2.0 or 0.5 \
by its element or armour type; else 1.0.').

battery_input(combat, entity, attribute(hp), number, optional, 'Its hit points.').
battery_input(combat, entity, attribute(speed), number, default(0),
    'Speed orders turns; armor is taken off each hit.').
battery_input(combat, entity, attribute(armor), number, default(0),
    'Speed orders turns; armor is taken off each hit.').
battery_input(combat, entity, attribute(status), atom, optional, 'One fact for each effect.').
battery_input(combat, entity, attribute(damage_type), atom, default(physical), 'The type that it deals.').
battery_input(combat, entity, attribute(buff_damage), number, default(1), 'Multiplies the damage that it deals.').
battery_input(combat, entity, attribute(debuff_damage), number, default(1), 'Multiplies the damage that it deals.').
battery_input(combat, entity, attribute(element), atom, optional, 'What damage types are strong or weak against.').
battery_input(combat, entity, attribute(armor_type), atom, optional, 'What damage types are strong or weak against.').
battery_input(combat, entity, attribute('immune_<type>'), bool, default(false), 'It takes no such damage.').
battery_input(combat, entity, attribute('resist_<type>'), number, optional,
    'The factor; true means 0.5 for resist and 2.0 for weak.').
battery_input(combat, entity, attribute('weak_<type>'), number, optional,
    'The factor; true means 0.5 for resist and 2.0 for weak.').
battery_input(combat, type, relation(strong_against), atom, optional,
    'An element or armour type that takes double, or half.').
battery_input(combat, type, relation(weak_against), atom, optional,
    'An element or armour type that takes double, or half.').
battery_input(combat, entity, relation(out_of_range), ref(entity), optional, 'A target that it cannot reach.').

% The small addend keeps a product such as 100 * 0.29 from rounding down a whole point.
effective_damage(Attacker, Target, Base, Final) :-
    core_given([Attacker, Target], effective_damage/4),
    core_newest(Attacker, damage_type, physical, Type),
    core_newest(Attacker, buff_damage, 1, Buff),
    core_newest(Attacker, debuff_damage, 1, Debuff),
    resistance(Target, Type, Factor),
    core_newest(Target, armor, 0, Armor),
    Final is max(0, floor(Base * Buff * Debuff * Factor - Armor + 1.0e-9)).

can_attack(Attacker, Target) :-
    core_given([Attacker, Target], can_attack/2),
    \+ is_defeated(Attacker),
    \+ is_defeated(Target),
    \+ ( attribute(Attacker, status, Status), memberchk(Status, [stunned, frozen, sleeping]) ),
    \+ relation(Attacker, out_of_range, Target).

status_effect_active(Entity, Effect) :-
    setof(Status, attribute(Entity, status, Status), Effects),
    member(Effect, Effects).

turn_order(Entities, Ordered) :-
    findall(Key-Entity, ( member(Entity, Entities), core_newest(Entity, speed, 0, Speed), Key is 0.0 - Speed ), Pairs),
    keysort(Pairs, Sorted),
    core_values(Sorted, Ordered).

is_defeated(Entity) :- core_newest(Entity, hp, Points), Points =< 0.

resistance(Entity, Type, Factor) :-
    core_given([Entity, Type], resistance/3),
    ( combat_factor(Entity, Type, First) -> Factor = First ; Factor = 1.0 ).

combat_factor(Entity, Type, Factor) :-
    member(Kind-Usual, [immune-0, resist-0.5, weak-2.0]),
    core_key([Kind, Type], Key),
    core_newest(Entity, Key, Value),
    Value \== false,
    ( Kind \== immune, number(Value) -> Factor = Value ; Factor = Usual ).
combat_factor(Entity, Type, Factor) :-
    member(Trait, [element, armor_type]),
    core_newest(Entity, Trait, Nature),
    member(Match-Factor, [strong_against-2.0, weak_against-0.5]),
    relation(Type, Match, Nature).
