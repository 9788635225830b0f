% The arena's rules, on the batteries d20-combat, d20-grid and d20-monsters. Both arrangements use them.

:- dynamic unit/3, wave/1, grid_pos/3, grid_blocked/2.

single_valued(grid_pos/3, [1]).

arena_size(13, 9).

grid_blocked(4, 3).  grid_blocked(10, 3).
grid_blocked(4, 7).  grid_blocked(10, 7).

lineup(1, [goblin, goblin]).
lineup(2, [skeleton, zombie, skeleton]).
lineup(3, [orc, ghoul, orc]).
lineup(4, [goblin, ogre, giant_spider]).
lineup(5, [troll, minotaur]).

% gate(?Id, ?Turn, ?X, ?Y): where a monster comes in, and on which of three ticks it acts.
gate(first, 0, 13, 2).
gate(second, 1, 13, 8).
gate(third, 2, 12, 5).

% stat(+Kind, ?Name, ?Value): a monster's come from its battery.
stat(fighter, Name, Value) :-
    member(Name-Value, [ac-17, hp_max-60, attack_bonus-7, damage_dice-'2d6', damage_bonus-4, damage_type-slashing]).
stat(Kind, Name, Value) :-
    srd_monster(Kind),
    member(Name, [ac, hp_max, attack_bonus, damage_dice, damage_bonus, damage_type]),
    attribute(Kind, Name, Value).

% begin_wave(+Wave): clears the floor, heals the hero and lets the monsters in. Fails after the last wave.
begin_wave(Wave) :-
    lineup(Wave, Kinds),
    forall(unit(Id, _, _), leave(Id)),
    retractall(wave(_)),
    assertz(wave(Wave)),
    enter(hero, fighter, every, 2, 5),
    forall((nth0(Turn, Kinds, Kind), gate(Id, Turn, X, Y)), enter(Id, Kind, Turn, X, Y)).

enter(Id, Kind, Turn, X, Y) :-
    assertz(unit(Id, Kind, Turn)),
    assertz(grid_pos(Id, X, Y)),
    forall(stat(Kind, Name, Value), assertz(attribute(Id, Name, Value))),
    once(stat(Kind, hp_max, Points)),
    assertz(attribute(Id, hp, Points)).

leave(Id) :-
    retractall(unit(Id, _, _)),
    retractall(grid_pos(Id, _, _)),
    retractall(attribute(Id, _, _)).

% standing(?Id, -Kind, -Turn, -X, -Y, -HP, -Max): all that is drawn of a unit.
standing(Id, Kind, Turn, X, Y, HP, Max) :-
    unit(Id, Kind, Turn),
    grid_pos(Id, X, Y),
    attribute(Id, hp, HP),
    attribute(Id, hp_max, Max).

% dice(+Id, -Count, -Sides): what it rolls for damage.
dice(Id, Count, Sides) :-
    attribute(Id, damage_dice, Dice),
    atomic_list_concat(Parts, d, Dice),
    maplist(atom_number, Parts, [Count, Sides]).

% ruling(+Id, +Heading, +D20, +Rolled, -Ruling): what a unit does, given its dice. Heading is the hero's [DX, DY].
% Ruling is [move, X, Y] or [Outcome, Target, Damage]. Fails if it can do nothing.
ruling(Id, Heading, D20, Rolled, Ruling) :-
    \+ d20_is_defeated(Id),
    (   target(Id, Heading, Target),
        d20_can_attack(Id, Target)
    ->  strike(Id, Target, D20, Rolled, Outcome, Damage),
        Ruling = [Outcome, Target, Damage]
    ;   stride(Id, Heading, X, Y),
        Ruling = [move, X, Y]
    ).

target(hero, [DX, DY], Target) :-
    offset(hero, DX, DY, X, Y),
    grid_pos(Target, X, Y),
    Target \== hero.
target(Id, _, hero) :-
    Id \== hero,
    grid_adjacent(Id, hero).

strike(Id, Target, D20, Rolled, Outcome, Damage) :-
    (   D20 =:= 20
    ->  Outcome = critical, d20_crit_damage(Id, Target, Rolled, Damage)
    ;   hits_ac(Id, Target, D20)
    ->  Outcome = hit, d20_damage(Id, Target, Rolled, Damage)
    ;   Outcome = miss, Damage = 0
    ).

stride(hero, [DX, DY], X, Y) :-
    open_square(hero, DX, DY, X, Y).
stride(Id, _, X, Y) :-
    Id \== hero,
    \+ d20_is_defeated(hero),
    grid_pos(hero, HeroX, HeroY),
    aggregate_all(
        min(Far, X1-Y1),
        ( between(-1, 1, DX), between(-1, 1, DY),
          open_square(Id, DX, DY, X1, Y1),
          Far is (X1 - HeroX) ** 2 + (Y1 - HeroY) ** 2 ),
        min(_, X-Y)).

offset(Id, DX, DY, X, Y) :-
    grid_pos(Id, X0, Y0),
    X is X0 + sign(DX),
    Y is Y0 + sign(DY).

open_square(Id, DX, DY, X, Y) :-
    offset(Id, DX, DY, X, Y),
    arena_size(Width, Height),
    between(1, Width, X),
    between(1, Height, Y),
    \+ grid_blocked(X, Y),
    \+ grid_occupied(X, Y).
