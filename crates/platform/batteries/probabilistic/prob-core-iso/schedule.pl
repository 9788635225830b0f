% Orders the work of worlds.pl. Choices are made one at a time, those that lie deepest first,
% and all else happens as soon as it can, so that little has to be remembered in between.
%
% An entry's Work is at(Time, Bit, Uses, Place): the number of the choice after which it is
% known, its bit, the rules that use it as Literal-RuleBit, and its place in its cycle.
% A walk is walk(Clock, Events, Uses), of the choices so far and two open lists.

% The events that decide a conjunction, whose rule has bit 1. Fails where recursion is not linear.
prob_schedule(Literals, Program, Events) :-
    prob_await(Literals, Program, 1, _, walk(0, Timed, Uses), walk(_, [], [])),
    keysort(Uses, Sorted),
    core_group_pairs(Sorted, Groups),
    prob_record_uses(Groups, Program),
    keysort(Timed, Events).

prob_record_uses([], _).
prob_record_uses([N-Uses|Groups], Program) :-
    arg(N, Program, entry(_, _, _, _, at(_, _, Uses, _))),
    prob_record_uses(Groups, Program).

% Time is when the last of a rule's literals is known.
prob_await(Literals, Program, Rule, Time, Walk0, Walk) :-
    prob_by_height(Literals, Program, Pairs, 0, _),
    keysort(Pairs, Sorted),
    prob_await_sorted(Sorted, Program, Rule, 0, Time, Walk0, Walk).

prob_by_height([], _, [], Least, Least).
prob_by_height([Literal|Literals], Program, [Key-Literal|Pairs], Least0, Least) :-
    arg(1, Literal, N),
    arg(N, Program, entry(_, _, _, component(_, Height, _), _)),
    Key is -Height,
    Least1 is min(Least0, Key),
    prob_by_height(Literals, Program, Pairs, Least1, Least).

prob_await_sorted([], _, _, Time, Time, Walk, Walk).
prob_await_sorted([_-Literal|Literals], Program, Rule, Time0, Time, Walk0, Walk) :-
    arg(1, Literal, N),
    arg(N, Program, entry(_, Bodies, _, component(Id, _, Members), Work)),
    (   nonvar(Work) -> Walk1 = Walk0
    ;   Literal = pick(_, _, Weights) -> prob_plan_choice(Weights, Work, Walk0, Walk1)
    ;   Members = [_] -> prob_plan_atom(N, Bodies, Work, Program, Walk0, Walk1)
    ;   prob_plan_cycle(N, Id, Members, Program, Walk0, Walk1)
    ),
    Work = at(Known, _, _, _),
    Time1 is max(Time0, Known),
    Walk1 = walk(Clock, Events, [N-(Literal-Rule)|Uses]),
    prob_await_sorted(Literals, Program, Rule, Time1, Time, walk(Clock, Events, Uses), Walk).

prob_event(Event, walk(Clock, [Event|Events], Uses), walk(Clock, Events, Uses)).

prob_plan_choice(Weights, at(Time, _, Users, _), walk(Clock, Events, Uses), Walk) :-
    Time is Clock + 1,
    prob_event(Time-choose(Weights, Users), walk(Time, Events, Uses), Walk).

prob_plan_atom(N, Bodies, at(Time, Bit, Users, _), Program, Walk0, Walk) :-
    prob_useful_bodies(Bodies, N, Program, Pairs),
    keysort(Pairs, Sorted),
    prob_plan_rules(Sorted, Bit, Program, 0, Time, Walk0, Walk1),
    prob_event(Time-settle(Bit, Users), Walk1, Walk).

% A rule that needs its own head adds nothing.
prob_useful_bodies([], _, _, []).
prob_useful_bodies([Body|Bodies], N, Program, Useful) :-
    (   memberchk(pos(N), Body)
    ->  Useful = More
    ;   prob_by_height(Body, Program, Pairs, 0, Least),
        keysort(Pairs, Sorted),
        Useful = [Least-Sorted|More]
    ),
    prob_useful_bodies(Bodies, N, Program, More).

prob_plan_rules([], _, _, Time, Time, Walk, Walk).
prob_plan_rules([_-Body|Bodies], Head, Program, Time0, Time, Walk0, Walk) :-
    prob_await_sorted(Body, Program, Rule, 0, Fires, Walk0, Walk1),
    prob_event(Fires-fire(Rule, Head), Walk1, Walk2),
    Time1 is max(Time0, Fires),
    prob_plan_rules(Bodies, Head, Program, Time1, Time, Walk2, Walk).

% A cycle is crossed breadth first, so that the atoms in play are a narrow front.
prob_plan_cycle(N, Id, Members, Program, Walk0, Walk) :-
    prob_cycle_rules([N|Tail], Tail, Id, Program, 0, Rules),
    maplist(prob_by_place, Rules, Pairs),
    keysort(Pairs, Sorted),
    prob_retirements(Sorted, Items),
    foldl(prob_plan_item(Program), Items, Walk0, Walk1),
    arg(1, Walk1, Time),
    maplist(prob_outcome(Program, Time), Members, Outcomes),
    prob_event(Time-close(Outcomes), Walk1, Walk).

prob_cycle_rules(Queue, Tail0, Id, Program, Place, Rules) :-
    (   var(Queue)
    ->  Rules = []
    ;   Queue = [N|Others],
        arg(N, Program, entry(_, Bodies, _, _, Head)),
        Head = at(_, _, _, place(Placed, _)),
        (   var(Placed)
        ->  Placed = Place, Next is Place + 1,
            prob_split_bodies(Bodies, Head, Id, Program, Tail0, Tail, Rules, More)
        ;   Next = Place, Tail = Tail0, Rules = More
        ),
        prob_cycle_rules(Others, Tail, Id, Program, Next, More)
    ).

% From is the one atom of a body that lies in the cycle, or `outside` if there is none.
prob_split_bodies([], _, _, _, Tail, Tail, Rules, Rules).
prob_split_bodies([Body|Bodies], Head, Id, Program, Tail0, Tail, [rule(Head, From, Outer)|Rules], More) :-
    prob_split_body(Body, Id, Program, Inner, Outer),
    (   Inner = [N|Again]
    ->  \+ ( member(Other, Again), Other \== N ),
        arg(N, Program, entry(_, _, _, _, From)),
        Tail0 = [N|Tail1]
    ;   From = outside, Tail1 = Tail0
    ),
    prob_split_bodies(Bodies, Head, Id, Program, Tail1, Tail, Rules, More).

prob_split_body([], _, _, [], []).
prob_split_body([Literal|Literals], Id, Program, Inner0, Outer0) :-
    arg(1, Literal, N),
    (   arg(N, Program, entry(_, _, _, component(Id, _, _), _))
    ->  Inner0 = [N|Inner], Outer0 = Outer
    ;   Inner0 = Inner, Outer0 = [Literal|Outer]
    ),
    prob_split_body(Literals, Id, Program, Inner, Outer).

prob_by_place(Rule, (Later-Earlier)-Rule) :-
    Rule = rule(at(_, _, _, place(To, _)), From, _),
    ( From = at(_, _, _, place(Place, _)) -> true ; Place = To ),
    Later is max(To, Place),
    Earlier is min(To, Place).

% An atom retires after the last rule that names it.
prob_retirements([], []).
prob_retirements([_-Rule|Rules], [Rule|Items]) :-
    prob_retirements(Rules, Later),
    Rule = rule(Head, From, _),
    prob_retirement(Head, Later, Some),
    prob_retirement(From, Some, Items).

prob_retirement(Atom, Later, Items) :-
    (   Atom = at(_, Bit, Users, place(_, Retired)), var(Retired)
    ->  Retired = true, Items = [retire(Bit, Users)|Later]
    ;   Items = Later
    ).

prob_plan_item(Program, Item, Walk0, Walk) :-
    (   Item = rule(at(_, Head, _, _), From, Outer)
    ->  prob_await(Outer, Program, Rule, _, Walk0, Walk1),
        ( From = at(_, Bit, _, _) -> Event = link(Rule, Bit, Head) ; Event = seed(Rule, Head) )
    ;   Event = Item, Walk1 = Walk0
    ),
    arg(1, Walk1, Time),
    prob_event(Time-Event, Walk1, Walk).

prob_outcome(Program, Time, N, settle(Bit, Users)) :-
    arg(N, Program, entry(_, _, _, _, at(Time, Bit, Users, _))).
