% For explain.pl: why a goal fails. Each body comes in two forms, as it was written and as it is called,
% so that a condition can be shown with its variables and their values. Above lists the failures that are
% being looked into.

% Runs a body, and finds the furthest condition that it reaches. Held are those before it. Cut says whether
% the body got past a cut. There are no Needs if the body succeeds.
expl_furthest(Written, Called, State, Above, Held, Needs, Cut) :-
    expl_conjuncts(Written, Called, Pairs, []),
    pairs_keys_values(Pairs, Conditions, Goals),
    Best = best(0, [], []),
    catch(( \+ expl_advance(Goals, 1, Goals, Best, State) -> Cut = false ; Cut = succeeded ),
          '$explain'(cut),
          Cut = true),
    (   Cut == succeeded
    ->  Held = [], Needs = []
    ;   Best = best(Place, Reached, Changes),
        Before is Place - 1,
        length(Held, Before),
        append(Held, [Goal|_], Reached),
        nth1(Place, Conditions, Condition),
        expl_get(changes, State, After),
        expl_set(changes, State, Changes),
        expl_needs(Condition, Goal, State, Above, Needs),
        expl_set(changes, State, After)
    ).

expl_conjuncts(Written, Called) -->
    (   { nonvar(Written), Written = (A, B), Called = (X, Y) }
    ->  expl_conjuncts(A, X), expl_conjuncts(B, Y)
    ;   [Written-Called]
    ).

expl_advance([], _, _, _, _).
expl_advance([Goal|Goals], Place, All, Best, State) :-
    (   arg(1, Best, Furthest), Place > Furthest
    ->  copy_term_nat(All, Reached),
        expl_get(changes, State, Changes),
        nb_setarg(1, Best, Place), nb_setarg(2, Best, Reached), nb_setarg(3, Best, Changes)
    ;   true
    ),
    empty_assoc(None),
    expl_goal(Goal, State, None, _, []),
    Next is Place + 1,
    expl_advance(Goals, Next, All, Best, State).

% What a condition that fails is lacking. A choice lacks something in each branch that was tried.
expl_needs(Written, Goal, State, Above, Needs) :-
    (   nonvar(Written), expl_branches(Written, Goal, State, Branches)
    ->  expl_each_branch(Branches, State, Above, Needs)
    ;   Needs = [needs(Written, Goal, Why)],
        expl_why(Goal, State, Above, Why)
    ).

expl_branches((Either ; Or), (A ; B), State, Branches) :-
    (   nonvar(Either), Either =.. [Arrow, If, Then], memberchk(Arrow, [->, *->])
    ->  A =.. [_, C, T],
        (   expl_holds(C, State)
        ->  ( expl_is_fail(Then) -> Branches = [(\+ If)-(\+ C)] ; Branches = [Then-T] )
        ;   expl_is_fail(Or) -> Branches = [If-C]
        ;   Branches = [If-C, Or-B]
        )
    ;   Branches = [Either-A, Or-B]
    ).
expl_branches((If -> Then), (C -> T), State, Branches) :-
    expl_branches((If -> Then ; fail), (C -> T ; fail), State, Branches).
expl_branches(_, Goal, State, [Copy-Calls]) :-
    Goal =.. [maplist, Closure|Lists],
    \+ expl_defined(Goal, State),
    expl_limit(solutions, Most),
    expl_each_call(Lists, Closure, Most, Calls),
    copy_term_nat(Calls, Copy).
expl_branches(once(Written), once(Goal), _, [Written-Goal]).
expl_branches(forall(_, Written), forall(If, Then), State, [Written-Then]) :-
    expl_holds((If, \+ Then), State).

% The calls that maplist makes, if its lists have one length, which is at most Most.
expl_each_call(Lists, Closure, Most, Calls) :-
    member(List, Lists),
    is_list(List),
    !,
    (   expl_heads(Lists, Heads, Tails)
    ->  Most > 0, Fewer is Most - 1,
        expl_extend(Closure, Heads, First),
        Calls = (First, Rest),
        expl_each_call(Tails, Closure, Fewer, Rest)
    ;   expl_empty(Lists), Calls = true
    ).

expl_is_fail(Goal) :- ( Goal == fail ; Goal == false ), !.

expl_holds(Goal, State) :- empty_assoc(None), once(expl_quietly(Goal, State, None)).

expl_each_branch([], _, _, []).
expl_each_branch([Written-Goal|Branches], State, Above, Needs) :-
    expl_furthest(Written, Goal, State, Above, _, Own, _),
    append(Own, Rest, Needs),
    expl_each_branch(Branches, State, Above, Rest).

expl_why(Goal, State, Above, Why) :-
    (   expl_defined(Goal, State)
    ->  expl_key(Goal, Key),
        expl_why_not(Goal, Key, State, Above, Why)
    ;   ( Goal = (\+ Inner) ; Goal = not(Inner) )
    ->  findall(Steps, expl_counterexample(Inner, State, Steps), Found),
        ( Found = [Steps] -> Why = holds(Steps) ; Why = test )
    ;   Goal =.. [call, Closure|Arguments], expl_extend(Closure, Arguments, Called)
    ->  expl_why(Called, State, Above, Why)
    ;   ( Goal = phrase(Body, List), Rest = [] ; Goal = phrase(Body, List, Rest) ),
        expl_extend(Body, [List, Rest], Called), expl_defined(Called, State)
    ->  expl_why(Called, State, Above, Why)
    ;   expl_any_result(Goal, Open, Value), expl_pure(Open, State), call(Open)
    ->  Why = gives(Value)
    ;   expl_acts(Goal)
    ->  Why = withheld
    ;   Why = test
    ).

expl_any_result(findall(Template, Goal, _), findall(Template, Goal, Value), Value).
expl_any_result(aggregate_all(Spec, Goal, _), aggregate_all(Spec, Goal, Value), Value).

expl_counterexample(Goal, State, Steps) :-
    expl_limit(steps, Room),
    setarg(1, State, Room),
    expl_proof(Goal, State, Steps).

expl_why_not(Goal, Key, State, Above, Why) :-
    findall((Head :- Body), (expl_simulated_rule(Goal, Head, Body, State), expl_matches(Head, Goal)), Rules),
    length(Above, Depth),
    (   Rules == [] -> expl_similar(Goal, State, Similar), Why = missing(Similar)
    ;   memberchk(Key, Above) -> Why = repeated
    ;   expl_limit(depth, Depth) -> Why = cut_off
    ;   Why = rules(Tries), expl_try(Rules, Goal, State, [Key|Above], Tries)
    ).

expl_matches(Head, Goal) :-
    ( predicate_property(Goal, ssu) -> subsumes_term(Head, Goal) ; \+ Head \= Goal ).

% A rule with => and no guard commits as soon as its head matches.
expl_commits_at_once(Goal, Body) :-
    predicate_property(Goal, ssu),
    expl_conjuncts(Body, Body, Parts, []),
    \+ ( member(Part-_, Parts), Part == ! ).

expl_simulated_rule(Goal, Head, Body, State) :-
    functor(Goal, Name, Arity),
    (   expl_changed(Name/Arity, State)
    ->  functor(Head, Name, Arity), expl_clause(Head, Body, State), Body \== true
    ;   expl_rule(Goal, Head, Body)
    ).

expl_try([], _, _, _, []).
expl_try([Rule|Rules], Goal, State, Above, Tries) :-
    expl_get(needs, State, Allowed),
    (   Allowed =< 0
    ->  Tries = [cut_off]
    ;   Fewer is Allowed - 1,
        expl_set(needs, State, Fewer),
        Rule = (_ :- Written),
        copy_term(Rule, (Head :- Called)),
        copy_term(Goal, Head),
        expl_furthest(Written, Called, State, Above, Held, Needs, Cut),
        Tries = [tried(Rule, Held, Needs)|Rest],
        (   ( Cut == true ; expl_commits_at_once(Goal, Written) )
        ->  findall(skipped(Later), member(Later, Rules), Rest)
        ;   expl_try(Rules, Goal, State, Above, Rest)
        )
    ).

% A few facts that differ from Goal only in the last argument that it gives, if it gives another too.
expl_similar(Goal, State, Similar) :-
    Goal =.. [Name|Arguments],
    reverse(Arguments, Backwards),
    (   functor(Goal, Name, Arity), \+ expl_changed(Name/Arity, State),
        append(Open, [Given|Earlier], Backwards), nonvar(Given), member(Other, Earlier), nonvar(Other)
    ->  append(Open, [_|Earlier], Loosened),
        reverse(Loosened, Forwards),
        Fact =.. [Name|Forwards],
        once(findnsols(3, Fact, clause(Fact, true), Similar))
    ;   Similar = []
    ).
