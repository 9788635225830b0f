% Reads the program to learn which predicates rest on a weighted clause. Only those are
% interpreted; all others run as plain Prolog.
%
% Kinds maps Name/Arity to `certain`, or to uncertain(Weighted) with the predicate's
% weighted rules. Weighted facts stay in the database, where they are indexed.

prob_certain(Goal, Kinds) :-
    \+ ( prob_callee(Goal, Callee),
         \+ ( nonvar(Callee), prob_certain_call(Callee, Kinds) )
       ).

prob_certain_call(Call, Kinds0) :-
    functor(Call, Name, Arity),
    (   get_assoc(Name/Arity, Kinds0, Kind)
    ->  true
    ;   prob_read(Call, Kinds0, Kinds),
        get_assoc(Name/Arity, Kinds, Kind)
    ),
    Kind == certain.

% Adds all that Goal can reach. Uncertainty spreads from callees to their callers.
prob_read(Goal, Kinds0, Kinds) :-
    findall(Indicator, prob_callee_indicator(Goal, Indicator), Indicators),
    prob_visit(Indicators, Kinds0, Kinds1, Edges),
    keysort(Edges, Sorted),
    core_group_pairs(Sorted, Groups),
    list_to_assoc(Groups, Callers),
    findall(Caller,
            ( member(Callee-Some, Groups),
              \+ get_assoc(Callee, Kinds1, certain),
              member(Caller, Some)
            ),
            Tainted),
    prob_spread(Tainted, Callers, Kinds1, Kinds).

prob_visit([], Kinds, Kinds, []).
prob_visit([Indicator|Others], Kinds0, Kinds, Edges) :-
    (   ( Indicator == unknown ; get_assoc(Indicator, Kinds0, _) )
    ->  prob_visit(Others, Kinds0, Kinds, Edges)
    ;   prob_definition(Indicator, Kind, Callees),
        put_assoc(Indicator, Kinds0, Kind, Kinds1),
        findall(Callee-Indicator, member(Callee, Callees), Own),
        append(Own, More, Edges),
        append(Callees, Others, Next),
        prob_visit(Next, Kinds1, Kinds, More)
    ).

prob_spread([], _, Kinds, Kinds).
prob_spread([Indicator|Others], Callers, Kinds0, Kinds) :-
    (   get_assoc(Indicator, Kinds0, certain)
    ->  put_assoc(Indicator, Kinds0, uncertain([]), Kinds1),
        ( get_assoc(Indicator, Callers, Some) -> append(Some, Others, Next) ; Next = Others ),
        prob_spread(Next, Callers, Kinds1, Kinds)
    ;   prob_spread(Others, Callers, Kinds0, Kinds)
    ).

prob_definition(Name/Arity, Kind, Callees) :-
    functor(Head, Name, Arity),
    findall(Rule, prob_weighted_rule(Head, Rule), Weighted),
    (   Weighted == [],
        \+ clause(prob_rule(Head, _), true),
        \+ ( prob_has_rules(Head), prob_stored_clause(Head, Guard), Guard = prob_plain_call(_) )
    ->  Kind = certain
    ;   Kind = uncertain(Weighted)
    ),
    findall(Callee,
            ( (   member(weighted(_, _, _, _, Body, _), Weighted)
              ;   prob_has_rules(Head), prob_plain_clause(Head, Body)
              ),
              Body \== true,
              prob_callee_indicator(Body, Callee)
            ),
            All),
    sort(All, Callees).

% Spares each question the reading of a whole table of facts, in a Prolog that counts rules.
prob_has_rules(Head) :- \+ catch(predicate_property(Head, number_of_rules(0)), error(_, _), fail).

% Variables tells the ground instances of a rule apart: each is a choice of its own.
prob_weighted_rule(Head, weighted(Head, I, Id, Heads, Body, Variables)) :-
    (   functor(Head, Name, Arity),
        Id = Name/Arity-N,
        findall([Weight-Head]-Goal, ( clause(prob_rule(Head, Weight), Goal), Goal \== true ), Rules)
    ;   Id = N,
        findall(Choice-Goal, clause(prob_choice(Choice), Goal), Rules)
    ),
    nth1(N, Rules, Heads-Body),
    Body \== fail,
    prob_check_alternatives(Heads),
    term_variables(Heads-Body, Variables),
    nth1(I, Heads, _-Head).

% A variable head would make every predicate weighted, builtins too.
prob_check_heads :-
    (   clause(prob_rule('$prob_no_head', _), Body), Body \== fail
    ->  throw(error(domain_error(named_weighted_head, Body), prob_rule/2))
    ;   true
    ).

prob_check_alternatives(Heads) :-
    (   nonvar(Heads), ( Heads == [] ; Heads = [_-Head|_], callable(Head) )
    ->  ( Heads = [_|Others] -> prob_check_alternatives(Others) ; true )
    ;   throw(error(type_error(list_of_weight_head_pairs, Heads), prob_choice/1))
    ).

prob_plain_clause(Head, Body) :-
    prob_stored_clause(Head, Body),
    Body \= prob_plain_call(_).

prob_stored_clause(Head, Body) :-
    \+ prob_opaque(Head),
    catch(clause(Head, Body), error(permission_error(_, _, _), _), fail).

prob_opaque(Head) :- predicate_property(Head, built_in).
prob_opaque(Head) :- catch(predicate_property(Head, imported_from(_)), error(_, _), fail).
prob_opaque(_:_).
prob_opaque(probability(_, _)).
prob_opaque(probability(_, _, _)).
prob_opaque(prob_rule(_, _)).

% A goal that is known only at run time may be uncertain.
prob_callee_indicator(Goal, Indicator) :-
    prob_callee(Goal, Callee),
    (   var(Callee)
    ->  Indicator = unknown
    ;   functor(Callee, Name, Arity),
        Indicator = Name/Arity
    ).

prob_callee(Goal, Callee) :-
    (   var(Goal)
    ->  true
    ;   prob_parts(Goal, Parts)
    ->  member(Part, Parts),
        prob_callee(Part, Callee)
    ;   ( prob_rewrite(Goal, Inner) ; prob_meta(Goal, Inner) )
    ->  prob_callee(Inner, Callee)
    ;   Callee = Goal
    ).

prob_parts((A, B), [A, B]).
prob_parts((A ; B), [A, B]).
prob_parts(\+ A, [A]).
prob_parts((A -> B), [A, B]).
prob_parts('*->'(A, B), [A, B]).
prob_parts('$prob_each'(A), [A]).
prob_parts('$prob_some'(A), [A]).

% Control that can be said with conjunction, disjunction and negation.
prob_rewrite((If -> Then), (If -> Then ; fail)).
prob_rewrite('*->'(If, Then), (If, Then)).
prob_rewrite(once(Goal), (Goal -> true ; fail)).
prob_rewrite(ignore(Goal), (Goal -> true ; true)).
prob_rewrite(not(Goal), \+ Goal).
prob_rewrite(forall(Each, Holds), \+ (Each, \+ Holds)).
prob_rewrite(Call, Goal) :-
    functor(Call, call, _),
    Call =.. [call, Closure|Extra],
    \+ ( nonvar(Closure), ( Closure = '>>'(_, _) ; Closure = _:_ ) ),
    prob_extend(Closure, Extra, Goal).

% Builtins that run a goal in one world only, so that goal must be certain.
prob_meta(findall(_, Goal, _), Goal).
prob_meta(findall(_, Goal, _, _), Goal).
prob_meta(bagof(_, Goal, _), Goal).
prob_meta(setof(_, Goal, _), Goal).
prob_meta(aggregate_all(_, Goal, _), Goal).
prob_meta(_^Goal, Goal).
prob_meta(limit(_, Goal), Goal).
prob_meta(catch(Goal, _, Recovery), (Goal, Recovery)).
prob_meta(Call, Goal) :-
    functor(Call, Name, Arity),
    prob_closure_arity(Name, Arity, Count),
    arg(1, Call, Closure),
    length(Extra, Count),
    prob_extend(Closure, Extra, Goal).

prob_closure_arity(call, Arity, Count) :- Arity > 0, Count is Arity - 1.
prob_closure_arity(maplist, Arity, Count) :- Arity > 1, Count is Arity - 1.
prob_closure_arity(foldl, Arity, Count) :- Arity > 3, Count is Arity - 1.
prob_closure_arity(include, 3, 1).
prob_closure_arity(exclude, 3, 1).
prob_closure_arity(partition, 4, 1).

prob_extend(Closure, Extra, Goal) :-
    (   var(Closure)
    ->  true
    ;   Closure = '>>'(_, Body)
    ->  Goal = Body
    ;   Closure = _:Local
    ->  prob_extend(Local, Extra, Goal)
    ;   Closure =.. Start,
        append(Start, Extra, Whole),
        Goal =.. Whole
    ).
