% The game loop, for when the cell owns the tick: a schedule runs step/0, and triggers call bury/1 and next_wave/1.

:- dynamic tick/1, heading/2, blow/6.

% start: a new match.
start :-
    retractall(blow(_, _, _, _, _, _)),
    retractall(heading(_, _)),
    retractall(tick(_)),
    assertz(tick(0)),
    begin_wave(1).

% steer(+DX, +DY): the player's wish, for the next step.
steer(DX, DY) :-
    retractall(heading(_, _)),
    assertz(heading(DX, DY)).

% step: the hero acts, and then the monster whose turn it is. Once the match is over, it writes nothing.
step :-
    (   outcome(playing),
        retract(tick(Last))
    ->  Tick is Last + 1,
        assertz(tick(Tick)),
        forall(retract(heading(DX, DY)), act(hero, [DX, DY], Tick)),
        Turn is Tick mod 3,
        forall(unit(Id, _, Turn), act(Id, [0, 0], Tick))
    ;   true
    ).

act(Id, Heading, Tick) :-
    random_between(1, 20, D20),
    dice(Id, Count, Sides),
    aggregate_all(sum(Die), (between(1, Count, _), random_between(1, Sides, Die)), Rolled),
    (   ruling(Id, Heading, D20, Rolled, Ruling)
    ->  carry_out(Ruling, Id, D20, Tick)
    ;   true
    ).

carry_out([move, X, Y], Id, _, _) :-
    assertz(grid_pos(Id, X, Y)).
carry_out([Outcome, Target, Damage], Id, D20, Tick) :-
    Outcome \== move,
    once(retract(attribute(Target, hp, Before))),
    After is max(0, Before - Damage),
    assertz(attribute(Target, hp, After)),
    % Only recent blows are kept as facts. The cell's history has the rest.
    forall((blow(Old, _, _, _, _, _), Old < Tick - 15), retractall(blow(Old, _, _, _, _, _))),
    assertz(blow(Tick, Id, Target, D20, Outcome, Damage)).

fallen(Id) :-
    unit(Id, _, _),
    Id \== hero,
    d20_is_defeated(Id).

cleared(Wave) :-
    wave(Wave),
    \+ ( unit(Id, _, _), Id \== hero ).

% bury(+Id) and next_wave(+Wave) look again, since a new match may have begun since their trigger fired.
bury(Id) :-
    ( fallen(Id) -> leave(Id) ; true ).

next_wave(Wave) :-
    Next is Wave + 1,
    ( cleared(Wave), begin_wave(Next) -> true ; true ).

outcome(Outcome) :-
    (   d20_is_defeated(hero)
    ->  Outcome = lost
    ;   cleared(Wave), Next is Wave + 1, \+ lineup(Next, _)
    ->  Outcome = won
    ;   Outcome = playing
    ).

% drawn(-Thing): all that the client draws and that can change.
drawn([match, Wave, Outcome]) :- wave(Wave), outcome(Outcome).
drawn([unit, Id, Kind, X, Y, HP, Max]) :- standing(Id, Kind, _, X, Y, HP, Max).
drawn([blow, Tick, Id, Target, D20, Outcome, Damage]) :- blow(Tick, Id, Target, D20, Outcome, Damage).
