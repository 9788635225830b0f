% Weighs a program by sweeping over its choices, and merging the worlds that the rest of the
% sweep cannot tell apart. Time grows with the program's length, and with 2 to its width.
%
% A world is world(Bits, Links)-Weight. A rule's bit says that one of its literals is false,
% and an atom's that it is true. Links, as Atom-Implied, says for the atoms of a cycle that
% are not yet true what else each would make true. Bits serve again once they are done with.

% Fails for what suits decision diagrams better: recursion that is not linear, and a cycle
% with many atoms that are used outside it.
prob_weigh_worlds([Observed|Roots], Program, Total, Parts) :-
    prob_weigh_all([Observed], Program, Total),
    maplist(prob_weigh_with(Observed, Program), Roots, Parts).

prob_weigh_with(Observed, Program, Root, Part) :-
    prob_weigh_all([Root, Observed], Program, Joint),
    (   Joint == impossible
    ->  prob_weigh_all([Root], Program, Alone),
        ( Alone == impossible -> Part = impossible ; Part = 0.0 )
    ;   Part = Joint
    ).

% findall/3 clears the marks that a schedule leaves in Program.
prob_weigh_all(Literals, Program, Weight) :-
    findall(Worlds,
            ( prob_schedule(Literals, Program, Events),
              prob_phases(Events, 1, Steps, Phases),
              foldl(prob_phase, [phase([1.0-0], 0, Steps)|Phases], [world(0, [])-1.0], Worlds)
            ),
            [Left]),
    ( Left = [_-Weight] -> true ; Weight = impossible ).

% Gives out the bits. A phase is a choice, as Weight-Falsified alternatives, and the steps after it.
prob_phases([], _, [], []).
prob_phases([_-Event|Events], Used0, Steps, Phases) :-
    (   Event = choose(Weights, Users)
    ->  prob_user_bits(Users, Used0, Used),
        prob_falsified(Users, 0, 0, All),
        prob_alternatives(Weights, 1, 1.0, Users, All, Alternatives),
        Steps = [], Phases = [phase(Alternatives, All, Next)|Later]
    ;   prob_event_steps(Event, Used0, Used, Steps, Next),
        Phases = Later
    ),
    prob_phases(Events, Used, Next, Later).

prob_event_steps(fire(Rule, Head), Used0, Used, [fire(Rule, Head)|Steps], Steps) :-
    prob_fired([Rule, Head], Used0, Used).
prob_event_steps(seed(Rule, Head), Used0, Used, [seed(Rule, Head)|Steps], Steps) :-
    prob_fired([Rule, Head], Used0, Used).
prob_event_steps(link(Rule, From, Head), Used0, Used, [link(Rule, From, Head)|Steps], Steps) :-
    prob_fired([Rule, From, Head], Used0, Used).
prob_event_steps(retire(Bit, Users), Used0, Used, [retire(Bit, Keep)|Steps], Steps) :-
    ( var(Users) -> Keep is \ Bit ; Keep = -1 ),
    Used is Used0 /\ Keep.
prob_event_steps(settle(Bit, Users), Used0, Used, [settle(Bit, IfTrue, IfFalse)|Steps], Steps) :-
    prob_user_bits([none-Bit|Users], Used0, Used1),
    prob_falsified(Users, true, 0, IfTrue),
    prob_falsified(Users, false, 0, IfFalse),
    Used is Used1 - Bit.
prob_event_steps(close(Outcomes), Used0, Used, Steps, Next) :-
    core_exclude(prob_unused, Outcomes, Needed),
    length(Needed, Count),
    Count =< 6,
    foldl(prob_settle_step, Needed, Used0-Steps, Used-Next).

prob_unused(settle(_, Users)) :- var(Users).

prob_settle_step(Event, Used0-Steps, Used-Next) :- prob_event_steps(Event, Used0, Used, Steps, Next).

prob_fired([Rule|Atoms], Used0, Used) :-
    foldl(prob_bit, [Rule|Atoms], Used0, Used1),
    Used is Used1 - Rule.

prob_user_bits([], Used, Used).
prob_user_bits([_-Bit|Users], Used0, Used) :-
    prob_bit(Bit, Used0, Used1),
    prob_user_bits(Users, Used1, Used).

prob_bit(Bit, Used0, Used) :-
    ( var(Bit) -> Bit is (Used0 + 1) /\ \ Used0, Used is Used0 + Bit ; Used = Used0 ).

% The rules that a value falsifies: an atom's `true` or `false`, or a choice's alternative.
prob_falsified([], _, Rules, Rules).
prob_falsified([Literal-Rule|Users], Value, Rules0, Rules) :-
    ( prob_agrees(Literal, Value) -> Rules1 = Rules0 ; Rules1 is Rules0 \/ Rule ),
    prob_falsified(Users, Value, Rules1, Rules).

prob_agrees(pos(_), true).
prob_agrees(neg(_), false).
prob_agrees(pick(_, I, _), I).

% What the weights leave is the chance that no alternative is taken.
prob_alternatives([], _, Left, _, All, Alternatives) :-
    ( Left > 1.0e-15 -> Alternatives = [Left-All] ; Alternatives = [] ).
prob_alternatives([Weight|Weights], I, Left0, Users, All, Alternatives) :-
    (   Weight =:= 0
    ->  Alternatives = More
    ;   prob_falsified(Users, I, 0, Rules),
        Alternatives = [Weight-Rules|More]
    ),
    Next is I + 1,
    Left is Left0 - Weight,
    prob_alternatives(Weights, Next, Left, Users, All, More).

prob_phase(phase(Alternatives, All, Steps), Worlds0, Worlds) :-
    prob_branch(Worlds0, Alternatives, All, Steps, Branched),
    keysort(Branched, Sorted),
    ( Sorted = [World-Weight|Others] -> prob_merge(Others, World, Weight, Worlds) ; Worlds = [] ).

prob_merge([], World, Weight, [World-Weight]).
prob_merge([Next-More|Others], World, Weight, Worlds) :-
    (   Next == World
    ->  Sum is Weight + More,
        prob_merge(Others, World, Sum, Worlds)
    ;   Worlds = [World-Weight|Rest],
        prob_merge(Others, Next, More, Rest)
    ).

% A choice does not split a world in which all the rules that use it are false already.
prob_branch([], _, _, _, []).
prob_branch([world(Bits, Links)-Weight|Worlds], Alternatives, All, Steps, Branched) :-
    (   Bits /\ All =:= All
    ->  prob_take(Steps, Bits, Links, Weight, Branched, More)
    ;   prob_take_each(Alternatives, Steps, Bits, Links, Weight, Branched, More)
    ),
    prob_branch(Worlds, Alternatives, All, Steps, More).

prob_take_each([], _, _, _, _, Worlds, Worlds).
prob_take_each([Share-Rules|Alternatives], Steps, Bits0, Links, Weight0, Worlds, Tail) :-
    Bits is Bits0 \/ Rules,
    Weight is Weight0 * Share,
    prob_take(Steps, Bits, Links, Weight, Worlds, More),
    prob_take_each(Alternatives, Steps, Bits0, Links, Weight0, More, Tail).

% A world is dropped once the conjunction that is asked for is false in it.
prob_take([], Bits, Links, Weight, Worlds, Tail) :-
    ( Bits /\ 1 =:= 0 -> Worlds = [world(Bits, Links)-Weight|Tail] ; Worlds = Tail ).
prob_take([Step|Steps], Bits0, Links0, Weight, Worlds, Tail) :-
    prob_take_step(Step, Bits0, Bits, Links0, Links),
    prob_take(Steps, Bits, Links, Weight, Worlds, Tail).

prob_take_step(fire(Rule, Head), Bits0, Bits, Links, Links) :-
    ( Bits0 /\ Rule =:= 0 -> Bits is Bits0 \/ Head ; Bits is Bits0 - Rule ).
prob_take_step(settle(Bit, IfTrue, IfFalse), Bits0, Bits, Links, Links) :-
    ( Bits0 /\ Bit =:= 0 -> Bits is Bits0 \/ IfFalse ; Bits is (Bits0 - Bit) \/ IfTrue ).
prob_take_step(seed(Rule, Head), Bits0, Bits, Links0, Links) :-
    (   Bits0 /\ Rule =:= 0
    ->  prob_make_true(Head, Bits0, Bits, Links0, Links)
    ;   Bits is Bits0 - Rule, Links = Links0
    ).
prob_take_step(link(Rule, From, Head), Bits0, Bits, Links0, Links) :-
    (   Bits0 /\ Rule =\= 0 -> Bits is Bits0 - Rule, Links = Links0
    ;   Bits0 /\ Head =\= 0 -> Bits = Bits0, Links = Links0
    ;   Bits0 /\ From =\= 0 -> prob_make_true(Head, Bits0, Bits, Links0, Links)
    ;   Bits = Bits0,
        prob_implied(Links0, Head, Implied),
        prob_imply(Links0, From, Implied, Links)
    ).
prob_take_step(retire(Bit, Keep), Bits0, Bits, Links0, Links) :-
    Bits is Bits0 /\ Keep,
    prob_restrict(Links0, Bit, Keep, Links).

prob_make_true(Atom, Bits0, Bits, Links0, Links) :-
    prob_implied(Links0, Atom, Implied),
    Bits is Bits0 \/ Implied,
    Keep is \ Implied,
    prob_restrict(Links0, Implied, Keep, Links).

% An atom implies itself, and Links leaves out those that imply nothing else.
prob_implied([], Atom, Atom).
prob_implied([From-Some|Links], Atom, Implied) :-
    ( From =:= Atom -> Implied = Some ; prob_implied(Links, Atom, Implied) ).

prob_imply([], From, Implied, Links) :-
    Own is From \/ Implied,
    ( Own =:= From -> Links = [] ; Links = [From-Own] ).
prob_imply([Atom-Some|Links0], From, Implied, Links) :-
    (   Atom < From
    ->  ( Some /\ From =:= 0 -> More = Some ; More is Some \/ Implied ),
        Links = [Atom-More|Rest],
        prob_imply(Links0, From, Implied, Rest)
    ;   Atom =:= From
    ->  prob_pass_on([Atom-Some|Links0], From, Implied, Links)
    ;   prob_pass_on([From-From, Atom-Some|Links0], From, Implied, Links)
    ).

prob_pass_on([], _, _, []).
prob_pass_on([Atom-Some|Links0], From, Implied, [Atom-More|Links]) :-
    ( Some /\ From =:= 0 -> More = Some ; More is Some \/ Implied ),
    prob_pass_on(Links0, From, Implied, Links).

prob_restrict([], _, _, []).
prob_restrict([Atom-Some|Links0], Gone, Keep, Links) :-
    Left is Some /\ Keep,
    ( Atom /\ Gone =:= 0, Left =\= Atom -> Links = [Atom-Left|Rest] ; Links = Rest ),
    prob_restrict(Links0, Gone, Keep, Rest).
