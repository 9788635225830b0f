% For explain.pl: finishing a proof. Each step gets the clause that it used, and each tabled goal a
% derivation in which no goal rests on itself.

% The last two arguments are shown(Room, Derivations, Clauses): the steps that may still be shown, what is
% known of each tabled goal, and each predicate's clauses that are not ground facts.
expl_finish([], _, [], Shown, Shown).
expl_finish([Raw|Raws], State, [Step|Steps], shown(Room, Derivations, Clauses), Shown) :-
    Left is Room - 1,
    (   Room =< 0, Raw =.. [Kind, Goal|_], memberchk(Kind, [rule, aggregate, tabled])
    ->  Step = cut_off(Goal), Next = shown(Left, Derivations, Clauses)
    ;   expl_step(Raw, State, Step, shown(Left, Derivations, Clauses), Next)
    ),
    expl_finish(Raws, State, Steps, Next, Shown).

expl_step(fact(Goal), _, fact(Goal, Clause)) --> !, expl_written((Goal :- true), (Clause :- _)).
expl_step(rule(Goal, Body, Raw), State, rule(Goal, Clause, Steps)) -->
    !,
    expl_written((Goal :- Body), Clause),
    expl_finish(Raw, State, Steps).
expl_step(aggregate(Goal, Raw), State, aggregate(Goal, Steps)) --> !, expl_finish(Raw, State, Steps).
expl_step(tabled(Goal), State, Step) --> !, expl_tabled(Goal, State, Step).
expl_step(Step, _, Step) --> [].

% The clause of which Used is an instance. A very large predicate is taken to have only ground facts.
expl_written(Used, Clause, shown(Room, Derivations, Known0), shown(Room, Derivations, Known)) :-
    Used = (Goal :- Body),
    functor(Goal, Name, Arity),
    (   Body == true,
        predicate_property(Goal, number_of_clauses(Count)),
        ( Count > 10000 ; Count > 32, \+ expl_may_be_general(Goal) )
    ->  General = [], Known = Known0
    ;   get_assoc(Name/Arity, Known0, General)
    ->  Known = Known0
    ;   functor(Head, Name, Arity),
        findall((Head :- Any), expl_general(Head, Any), General),
        put_assoc(Name/Arity, Known0, General, Known)
    ),
    ( member(Clause, General), subsumes_term(Clause, Used) -> true ; Clause = Used ).

% A fact of constants can only be an instance of one that has a variable as an argument, which an index finds.
expl_may_be_general(Fact) :-
    functor(Fact, Name, Arity),
    between(1, Arity, Place),
    arg(Place, Fact, Argument),
    (   atomic(Argument)
    ->  functor(Probe, Name, Arity), arg(Place, Probe, '$expl_unused'), clause(Probe, true)
    ;   true
    ).

expl_general(Head, Body) :-
    functor(Head, Name, Arity),
    current_predicate(Name/Arity),
    clause(Head, Body),
    ( Body == true -> \+ ground(Head) ; true ).

expl_tabled(Goal, State, Step, shown(Room, Derivations0, Clauses), Shown) :-
    expl_key(Goal, Key),
    (   get_assoc(Key, Derivations0, _)
    ->  Derivations = Derivations0
    ;   expl_limit(instances, Most),
        list_to_assoc([Key-true], Seen),
        expl_search([Goal], Key, State, Most, Seen, [], Derivations0, Derivations)
    ),
    (   get_assoc(Key, Derivations, Raw), Raw \== shown
    ->  ( Raw = fact(_) -> Marked = Derivations ; put_assoc(Key, Derivations, shown, Marked) ),
        expl_step(Raw, State, Step, shown(Room, Marked, Clauses), Shown)
    ;   Shown = shown(Room, Derivations, Clauses),
        ( get_assoc(Key, Derivations, shown) -> Step = repeated(Goal) ; Step = cut_off(Goal) )
    ).

% Works back from the wanted goal a level at a time, through the rule instances that the tables make true.
% An instance counts once all the tabled goals in it have derivations, so the first found is well founded,
% and short.
expl_search(Level, Wanted, State, Budget, Seen0, Waiting0, Derivations0, Derivations) :-
    findall(Instance, (member(Goal, Level), expl_instance(Goal, State, Instance)), Found),
    append(Found, Waiting0, Waiting1),
    (   member(instance(_, Needed, _), Found), expl_derived(Needed, Derivations0)
    ->  expl_settle(Waiting1, Waiting, Derivations0, Derivations1)
    ;   Waiting = Waiting1, Derivations1 = Derivations0
    ),
    findall(Need, (member(instance(_, Needs, _), Found), member(Need, Needs)), All),
    expl_unseen(All, Derivations1, Next, Seen0, Seen),
    length(Found, Count),
    Left is Budget - Count,
    (   ( get_assoc(Wanted, Derivations1, _) ; Next == [] ; Left < 0 )
    ->  Derivations = Derivations1
    ;   expl_search(Next, Wanted, State, Left, Seen, Waiting, Derivations1, Derivations)
    ).

% One way to derive Goal in a step, with the tabled goals that it needs.
expl_instance(Goal, State, instance(Key, Needed, Raw)) :-
    expl_key(Goal, Key),
    copy_term_nat(Goal, Head),
    expl_limit(steps, Room),
    setarg(1, State, Room),
    empty_assoc(None),
    expl_barrier(clauses(Head), State, None, [Raw], []),
    Head =@= Goal,
    expl_needed([Raw], Needed, []).

expl_needed([]) --> [].
expl_needed([Raw|Raws]) -->
    (   { Raw = tabled(Goal) } -> { expl_key(Goal, Key) }, [Key-Goal]
    ;   { Raw = rule(_, _, Inner) ; Raw = aggregate(_, Inner) } -> expl_needed(Inner)
    ;   []
    ),
    expl_needed(Raws).

expl_derived([], _).
expl_derived([Key-_|Needed], Derivations) :-
    get_assoc(Key, Derivations, _),
    expl_derived(Needed, Derivations).

expl_settle(Waiting0, Waiting, Derivations0, Derivations) :-
    expl_sweep(Waiting0, Waiting1, Derivations0, Derivations1),
    (   same_length(Waiting0, Waiting1)
    ->  Waiting = Waiting1, Derivations = Derivations1
    ;   expl_settle(Waiting1, Waiting, Derivations1, Derivations)
    ).

expl_sweep([], [], Derivations, Derivations).
expl_sweep([Instance|Instances], Waiting, Derivations0, Derivations) :-
    Instance = instance(Key, Needed, Raw),
    (   get_assoc(Key, Derivations0, _) -> Waiting = Rest, Derivations1 = Derivations0
    ;   expl_derived(Needed, Derivations0) -> Waiting = Rest, put_assoc(Key, Derivations0, Raw, Derivations1)
    ;   Waiting = [Instance|Rest], Derivations1 = Derivations0
    ),
    expl_sweep(Instances, Rest, Derivations1, Derivations).

expl_unseen([], _, [], Seen, Seen).
expl_unseen([Key-Goal|Needed], Derivations, Goals, Seen0, Seen) :-
    (   ( get_assoc(Key, Seen0, _) ; get_assoc(Key, Derivations, _) )
    ->  Goals = Rest, Seen1 = Seen0
    ;   Goals = [Goal|Rest], put_assoc(Key, Seen0, true, Seen1)
    ),
    expl_unseen(Needed, Derivations, Rest, Seen1, Seen).
