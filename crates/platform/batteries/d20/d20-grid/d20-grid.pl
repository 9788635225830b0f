%% Battery: d20-grid v1.0.0
%% Title: Square-grid geometry
%% Requires: (nothing)
%% Tags: d20, grid, movement, cover
%% Description: Distance, line of sight, cover, pushes and bursts, in squares. State positions as grid_pos(Creature,
%%   X, Y), of which the newest counts, and walls as grid_blocked(X, Y).

% This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards of the Coast LLC and
% available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the
% Creative Commons Attribution 4.0 International License available at
% https://creativecommons.org/licenses/by/4.0/legalcode. The material has been restated as Prolog rules.

battery_module('d20-grid', '1.0.0', auto).

battery_export('d20-grid', 'grid_distance/3',
    'grid_distance(A, B, Squares) — a diagonal step counts as one square.').
battery_export('d20-grid', 'grid_adjacent/2',
    'grid_adjacent(A, B) — they are one square apart.').
battery_export('d20-grid', 'grid_in_range/3',
    'grid_in_range(A, B, Range) — they are at most Range squares apart.').
battery_export('d20-grid', 'grid_los/2',
    'grid_los(A, B) — no wall lies between them; the same from either end.').
battery_export('d20-grid', 'grid_los_xy/4',
    'grid_los_xy(X0, Y0, X1, Y1) — no wall lies strictly between the two squares.').
battery_export('d20-grid', 'grid_cover/3',
    'grid_cover(Attacker, Target, Cover) — total behind a wall, half behind a creature, else none.').
battery_export('d20-grid', 'cover_ac_bonus/2',
    'cover_ac_bonus(Cover, Bonus) — none 0, half 2, three_quarters 5; fails for total, which cannot be targeted.').
battery_export('d20-grid', 'grid_push_dest/4',
    'grid_push_dest(Attacker, Target, X, Y) — the next square away from the attacker; fails if a wall or a creature \
is there.').
battery_export('d20-grid', 'grid_in_burst/4',
    'grid_in_burst(X, Y, Radius, Creature) — it stands within Radius squares of X, Y.').
battery_export('d20-grid', 'grid_occupied/2',
    'grid_occupied(X, Y) — a creature stands there now.').

:- dynamic(grid_pos/3).
:- dynamic(grid_blocked/2).

grid_at(Creature, X, Y) :-
    (   var(Creature)
    ->  setof(Placed, X0^Y0^grid_pos(Placed, X0, Y0), All),
        member(Creature, All)
    ;   true
    ),
    findall(X1-Y1, grid_pos(Creature, X1, Y1), Squares),
    core_last(Squares, X-Y).

grid_distance(A, B, Squares) :-
    grid_at(A, X0, Y0),
    grid_at(B, X1, Y1),
    Squares is max(abs(X1 - X0), abs(Y1 - Y0)).

grid_adjacent(A, B) :- grid_distance(A, B, 1).

grid_in_range(A, B, Range) :- grid_distance(A, B, Squares), Squares =< Range.

grid_los(A, B) :-
    grid_at(A, X0, Y0),
    grid_at(B, X1, Y1),
    grid_los_xy(X0, Y0, X1, Y1).

grid_los_xy(X0, Y0, X1, Y1) :- \+ ( grid_crossed(X0, Y0, X1, Y1, X, Y), grid_blocked(X, Y) ).

% Rounding the absolute position, not the offset, picks the same squares from either end.
grid_crossed(X0, Y0, X1, Y1, X, Y) :-
    Steps is max(abs(X1 - X0), abs(Y1 - Y0)),
    Last is Steps - 1,
    core_between(1, Last, Step),
    X is X0 + (2 * Step * (X1 - X0) + Steps) div (2 * Steps),
    Y is Y0 + (2 * Step * (Y1 - Y0) + Steps) div (2 * Steps).

grid_cover(Attacker, Target, Cover) :-
    grid_at(Attacker, X0, Y0),
    grid_at(Target, X1, Y1),
    (   \+ grid_los_xy(X0, Y0, X1, Y1)
    ->  Cover = total
    ;   grid_crossed(X0, Y0, X1, Y1, X, Y),
        grid_occupied(X, Y)
    ->  Cover = half
    ;   Cover = none
    ).

cover_ac_bonus(none, 0).
cover_ac_bonus(half, 2).
cover_ac_bonus(three_quarters, 5).

grid_push_dest(Attacker, Target, X, Y) :-
    grid_at(Attacker, X0, Y0),
    grid_at(Target, X1, Y1),
    X is X1 + sign(X1 - X0),
    Y is Y1 + sign(Y1 - Y0),
    \+ grid_blocked(X, Y),
    \+ grid_occupied(X, Y).

grid_in_burst(X, Y, Radius, Creature) :-
    grid_at(Creature, X1, Y1),
    max(abs(X1 - X), abs(Y1 - Y)) =< Radius.

grid_occupied(X, Y) :-
    findall(Creature, grid_pos(Creature, X, Y), Visits),
    sort(Visits, Visitors),
    setof(X-Y, Visitor^(member(Visitor, Visitors), grid_at(Visitor, X, Y)), Squares),
    member(X-Y, Squares).
