% Why a goal holds, or why not. It runs unchanged on SWI-Prolog, so its helpers all start with expl_.
%
% An interpreter follows the program clause by clause. Changes to the database are only simulated, and a tool
% is never called. A goal that has no such effect can also be left to the system itself, which is how tabled
% goals are answered and how a proof is kept within bounds.

% explanation_of(:Goal, -Explanation): Explanation is explained(Verdict, Withheld), and Goal is bound to its
% first answer if it has one. Withheld lists the first goal that was not run because of its effects; if there
% is one, the verdict is what follows from its failure. Verdict is proof(Steps) or why_not(Needs).
%
% A step is one of
%   fact(Goal, Clause)              rule(Goal, Clause, Steps)       builtin(Goal)
%   negation(Goal)                  aggregate(Goal, Steps)          effect(Goal): it was simulated
%   repeated(Goal): shown earlier   cut_off(Goal): it holds, and its proof is left out
%
% A need is needs(Written, Called, Why), where Why is one of
%   test                            missing(SimilarFacts)           holds(Steps): what a negation found
%   withheld                        repeated                        cut_off
%   gives(Value): what an aggregation comes to instead
%   rules(Tries), each try being tried(Clause, Held, Needs), skipped(Clause) or cut_off.
explanation_of(Goal, Explanation) :-
    must_be(callable, Goal),
    % Output is dropped. What captures it can call only a public predicate, so this one calls itself.
    (   nonvar(Explanation), Explanation = '$captured'(Inner)
    ->  expl_explain(Goal, [], Inner)
    ;   with_output_to(string(_), explanation_of(Goal, '$captured'(Explanation)))
    ).

% A predicate whose call meets itself again is given to the system, which tables it, and all starts anew.
expl_explain(Goal, Tabled, Explanation) :-
    catch(expl_verdict(Goal, Tabled, Explanation),
          '$explain'(loops(Predicate)),
          expl_explain(Goal, [Predicate|Tabled], Explanation)).

expl_verdict(Goal, Tabled, explained(Verdict, Withheld)) :-
    expl_limit(steps, Room),
    expl_limit(needs, Needs),
    empty_assoc(Purity),
    State = state(Room, Tabled, Purity, [], [], Needs),
    (   ( expl_pure(Goal, State) -> \+ \+ Goal ; true ),
        expl_proof(Goal, State, Steps)
    ->  Verdict = proof(Steps)
    ;   expl_set(changes, State, []),
        setarg(1, State, 0),
        copy_term(Goal, Called),
        expl_furthest(Goal, Called, State, [], _, Unmet, _),
        Verdict = why_not(Unmet)
    ),
    expl_get(withheld, State, Withheld).

expl_limit(steps, 5000).        % goals that are followed into their clauses
expl_limit(solutions, 200).     % solutions of one aggregation that are shown
expl_limit(instances, 100000).  % rule instances that are searched for a tabled goal's proof
expl_limit(needs, 200).         % rules whose failure is looked into
expl_limit(depth, 8).           % failures within failures

% The state's first argument, the room left for steps, is restored on backtracking. These are not.
expl_field(tabled, 2).
expl_field(purity, 3).
expl_field(changes, 4).
expl_field(withheld, 5).
expl_field(needs, 6).

expl_get(Field, State, Value) :- expl_field(Field, Place), arg(Place, State, Value).
expl_set(Field, State, Value) :- expl_field(Field, Place), nb_setarg(Place, State, Value).

expl_proof(Goal, State, Steps) :-
    empty_assoc(None),
    expl_opaque(Goal, State, None, Raw, []),
    !,
    expl_limit(steps, Room),
    expl_finish(Raw, State, Steps, shown(Room, None, None), _).

% The interpreter. Above holds the calls that are under way.

% A cut succeeds, and on backtracking throws to the nearest of these.
expl_opaque(Goal, State, Above) --> expl_barrier(goal(Goal), State, Above).

expl_barrier(What, State, Above, Steps, Rest) :-
    catch(expl_enter(What, State, Above, Steps, Rest), '$explain'(cut), fail).

expl_enter(goal(Goal), State, Above) --> expl_goal(Goal, State, Above).
expl_enter(clauses(Goal), State, Above) -->
    { expl_clause(Goal, Body, State) },
    (   { Body == true }
    ->  [fact(Goal)]
    ;   [rule(Goal, Body, Steps)],
        { expl_goal(Body, State, Above, Steps, []) }
    ).

% A rule with => applies only if its head is as general as the goal, and then commits. Its guard, if it has
% one, is what clause/2 gives before a cut.
expl_enter(matches(Goal), State, Above) -->
    { functor(Goal, Name, Arity), functor(Head, Name, Arity), clause(Head, Body) },
    { subsumes_term(Head, Goal), Head = Goal },
    [rule(Goal, Body, Steps)],
    { ( expl_commits_at_once(Goal, Body) -> Committing = (!, Body) ; Committing = Body ),
      expl_goal(Committing, State, Above, Steps, []) }.

expl_goal(Goal, _, _) --> { var(Goal) }, !, { instantiation_error(Goal) }.
expl_goal(true, _, _) --> !.
expl_goal(!, _, _) --> !, { true ; throw('$explain'(cut)) }.
expl_goal((A, B), State, Above) --> !, expl_goal(A, State, Above), expl_goal(B, State, Above).
expl_goal((Either ; Or), State, Above) --> !, expl_choice(Either, Or, State, Above).
expl_goal((If -> Then), State, Above) --> !, expl_choice((If -> Then), fail, State, Above).
expl_goal((If *-> Then), State, Above) --> !, expl_opaque(If, State, Above), expl_goal(Then, State, Above).
expl_goal(Goal, State, Above) --> { expl_defined(Goal, State) }, !, expl_call(Goal, State, Above).
expl_goal(Left = Right, _, _) --> !, { Left = Right }.
expl_goal(\+ Goal, State, Above) --> !, { \+ expl_quietly(Goal, State, Above) }, expl_negation(Goal).
expl_goal(catch(Goal, Ball, Recovery), State, Above) -->
    !,
    expl_catch(Goal, Ball, Recovery, State, Above).
expl_goal(Goal, State, Above) --> { expl_means(Goal, Meaning) }, !, expl_opaque(Meaning, State, Above).
expl_goal(Goal, State, Above) -->
    { expl_aggregates(Goal, Inner, Again, Replacement) },
    !,
    expl_aggregate(Goal, Inner, Again, Replacement, State, Above).
expl_goal(Goal, State, _) --> { expl_changes(Goal) }, !, expl_simulate(Goal, State).
expl_goal(Goal, State, Above) -->
    { expl_native(Goal, State) },
    (   { expl_within(Goal, []) } -> [builtin(Goal)]
    ;   { expl_selects(Goal, Inner) }, expl_opaque(Inner, State, Above) -> []
    ;   [cut_off(Goal)]
    ).

% Each answer of these is an answer of the goal within.
expl_selects(limit(_, Goal), Goal).
expl_selects(offset(_, Goal), Goal).
expl_selects(distinct(Goal), Goal).
expl_selects(distinct(_, Goal), Goal).
expl_selects(order_by(_, Goal), Goal).
expl_selects(call_nth(Goal, _), Goal).

expl_choice(Either, Or, State, Above) -->
    (   { nonvar(Either), Either = (If -> Then) }
    ->  ( expl_opaque(If, State, Above) -> expl_goal(Then, State, Above) ; expl_else(If, Or, State, Above) )
    ;   { nonvar(Either), Either = (If *-> Then) }
    ->  ( expl_opaque(If, State, Above) *-> expl_goal(Then, State, Above) ; expl_else(If, Or, State, Above) )
    ;   ( expl_goal(Either, State, Above) ; expl_goal(Or, State, Above) )
    ).

expl_else(If, Else, State, Above) --> expl_negation(If), expl_goal(Else, State, Above).

% A copy, since later goals may bind what was open when this one failed.
expl_negation(Goal) --> { copy_term_nat(Goal, Copy) }, [negation(Copy)].

expl_catch(Goal, Ball, Recovery, State, Above, Steps, Rest) :-
    catch(expl_opaque(Goal, State, Above, Steps, Rest), Thrown, true),
    (   var(Thrown) -> true
    ;   Thrown \= '$explain'(_), Thrown = Ball -> expl_opaque(Recovery, State, Above, Steps, Rest)
    ;   throw(Thrown)
    ).

expl_call(Goal, State, Above) -->
    { arg(1, State, Room) },
    (   { expl_is_tabled(Goal, State) }
    ->  { expl_native(Goal, State) }, [tabled(Goal)]
    ;   { Room =< 0, expl_pure(Goal, State) }
    ->  { call(Goal) }, [cut_off(Goal)]
    ;   { Left is Room - 1, setarg(1, State, Left), expl_descend(Goal, State, Above, Below) },
        { predicate_property(Goal, ssu) -> What = matches(Goal) ; What = clauses(Goal) },
        expl_barrier(What, State, Below)
    ).

expl_descend(Goal, State, Above, Below) :-
    (   predicate_property(Goal, number_of_rules(0))
    ->  Below = Above
    ;   expl_key(Goal, Key),
        (   get_assoc(Key, Above, _), expl_pure(Goal, State)
        ->  functor(Goal, Name, Arity),
            throw('$explain'(loops(Name/Arity)))
        ;   put_assoc(Key, Above, true, Below)
        )
    ).

% A ground term that is the same for variants.
expl_key(Goal, Key) :-
    (   ground(Goal) -> Key = Goal ; copy_term_nat(Goal, Key), numbervars(Key, 0, _) ).

% Solves Goal with no proof, and so by the system wherever it can.
expl_quietly(Goal, State, Above) :-
    arg(1, State, Room),
    setarg(1, State, 0),
    expl_opaque(Goal, State, Above, _, []),
    setarg(1, State, Room).

% Leaves a goal to the system, unless it could have an effect.
expl_native(Goal, State) :-
    (   ( expl_local(Goal) ; expl_pure(Goal, State) )
    ->  call(Goal)
    ;   expl_get(withheld, State, []),
        expl_set(withheld, State, [Goal]),
        fail
    ).

expl_is_tabled(Goal, State) :-
    functor(Goal, Name, Arity),
    expl_get(tabled, State, Tabled),
    ( memberchk(Name/Arity, Tabled) -> true ; predicate_property(Goal, tabled) ).

% The program, or the simulation, defines the goal's predicate.
expl_defined(Goal, State) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    (   expl_changed(Name/Arity, State)
    ->  true
    ;   current_predicate(Name/Arity),
        \+ predicate_property(Goal, built_in),
        \+ predicate_property(Goal, imported_from(_))
    ).

% What a builtin that calls goals stands for. A meaning names no library predicate but the builtin itself,
% since the program may have its own definition of any other.
expl_means(not(Goal), \+ Goal).
expl_means(once(Goal), (Goal -> true)).
expl_means(ignore(Goal), (Goal -> true ; true)).
expl_means(_^Goal, Goal).
expl_means(Module:Goal, Goal) :- Module == user.
expl_means(phrase(Body, List), phrase(Body, List, [])).
expl_means(phrase(Body, List, Rest), (From = List, To = Rest, Goal)) :-
    nonvar(Body),
    dcg_translate_rule((parse --> Body), (parse(From, To) :- Goal)).
expl_means(include(Test, List, Kept), Goal) :-
    expl_filter(List, Test, Kept, _, next(Items, Ks, _, include(Test, Items, Ks)), Goal).
expl_means(exclude(Test, List, Left), Goal) :-
    expl_filter(List, Test, _, Left, next(Items, _, Ls, exclude(Test, Items, Ls)), Goal).
expl_means(partition(Test, List, Kept, Left), Goal) :-
    expl_filter(List, Test, Kept, Left, next(Items, Ks, Ls, partition(Test, Items, Ks, Ls)), Goal).
expl_means(foldl(Step, List, Start, End), Goal) :-
    is_list(List),
    (   List = [Item|Items]
    ->  Goal = (call(Step, Item, Start, Next), foldl(Step, Items, Next, End))
    ;   Goal = (Start = End)
    ).
expl_means(Call, Goal) :-
    compound(Call),
    Call =.. [Name, Closure|Arguments],
    expl_applies(Name, Closure, Arguments, Goal).

expl_applies(call, Closure, Arguments, Goal) :- expl_extend(Closure, Arguments, Goal).
expl_applies(>>, Parameters, [Body|Arguments], Goal) :-
    ( nonvar(Parameters), Parameters = Free/Own -> true ; Free = [], Own = Parameters ),
    is_list(Own),
    copy_term_nat(lambda(Free, Own, Body), lambda(Free, Fresh, Copy)),
    append(Fresh, Extra, Arguments),
    expl_extend(Copy, Extra, Goal).
expl_applies(maplist, Closure, Lists, Goal) :-
    member(List, Lists),
    is_list(List),
    !,
    (   expl_heads(Lists, Heads, Tails)
    ->  First =.. [call, Closure|Heads], Rest =.. [maplist, Closure|Tails], Goal = (First, Rest)
    ;   expl_empty(Lists) -> Goal = true
    ;   Goal = fail
    ).

expl_heads([], [], []).
expl_heads([[Head|Tail]|Lists], [Head|Heads], [Tail|Tails]) :- expl_heads(Lists, Heads, Tails).

expl_empty([]).
expl_empty([[]|Lists]) :- expl_empty(Lists).

expl_filter(List, Test, Kept, Left, next(Items, Ks, Ls, Rest), Goal) :-
    is_list(List),
    (   List = [Item|Items]
    ->  Goal = ( ( call(Test, Item) -> Kept = [Item|Ks], Left = Ls ; Kept = Ks, Left = [Item|Ls] ), Rest )
    ;   Goal = (Kept = [], Left = [])
    ).

expl_extend(Closure, Arguments, Goal) :-
    callable(Closure),
    (   Closure = Module:Inner
    ->  Goal = Module:Extended, expl_extend(Inner, Arguments, Extended)
    ;   Closure =.. Parts, append(Parts, Arguments, All), Goal =.. All
    ).

% expl_aggregates(+Goal, -Inner, -Again, -Replacement): Again is Goal with Replacement in place of Inner.
expl_aggregates(findall(T, G, L), G, findall(T, R, L), R).
expl_aggregates(findall(T, G, L, E), G, findall(T, R, L, E), R).
expl_aggregates(aggregate_all(S, G, V), G, aggregate_all(S, R, V), R).
expl_aggregates(aggregate_all(S, D, G, V), G, aggregate_all(S, D, R, V), R).
expl_aggregates(forall(If, Then), (If, (Then -> Held = true ; Held = false)), forall(R, Held), R).
expl_aggregates(bagof(T, Q, L), G, bagof(T, A, L), R) :- expl_quantified(Q, G, A, R).
expl_aggregates(setof(T, Q, L), G, setof(T, A, L), R) :- expl_quantified(Q, G, A, R).
expl_aggregates(aggregate(S, Q, V), G, aggregate(S, A, V), R) :- expl_quantified(Q, G, A, R).
expl_aggregates(aggregate(S, D, Q, V), G, aggregate(S, D, A, V), R) :- expl_quantified(Q, G, A, R).

expl_quantified(Quantified, Goal, Again, Replacement) :-
    (   nonvar(Quantified), Quantified = Variable^Rest
    ->  Again = Variable^More, expl_quantified(Rest, Goal, More, Replacement)
    ;   Goal = Quantified, Again = Replacement
    ).

% The system aggregates, and the inner goal is then proved again for the sake of what it rests on. One with
% effects must run only once, so its solutions are gathered here.
expl_aggregate(Goal, Inner, Again, Replacement, State, Above) -->
    { expl_limit(solutions, Most), Enough is Most + 1 },
    (   { expl_pure(Goal, State) }
    ->  { call(Goal),
          (   arg(1, State, Room), Room > 0
          ->  Share is Room // 4,
              findall(Steps, expl_solution(Enough, Share, Inner, State, Above, Steps), Proofs)
          ;   Proofs = [[cut_off(Inner)]]
          ) }
    ;   { findall(Inner-Steps, expl_opaque(Inner, State, Above, Steps, []), Pairs),
          pairs_keys_values(Pairs, Found, Proofs),
          % The program may have its own member/2, but not its own arg/3.
          compound_name_arguments(Solutions, solutions, Found),
          % On SWI-Prolog, ^ is a goal only to the aggregations that group.
          (   functor(Goal, Name, _), memberchk(Name, [bagof, setof, aggregate])
          ->  Replacement = (Place^Solutions^arg(Place, Solutions, Inner))
          ;   Replacement = arg(_, Solutions, Inner)
          ),
          call(Again) }
    ),
    { expl_first_proofs(Proofs, Most, Inner, Shown) },
    [aggregate(Goal, Shown)].

expl_solution(Most, Room, Goal, State, Above, Steps) :-
    setarg(1, State, Room),
    Count = count(0),
    expl_opaque(Goal, State, Above, Steps, []),
    arg(1, Count, Earlier),
    Found is Earlier + 1,
    nb_setarg(1, Count, Found),
    ( Found >= Most -> ! ; true ).

expl_first_proofs([], _, _, []).
expl_first_proofs([Proof|Proofs], Most, Goal, Steps) :-
    (   Most =:= 0
    ->  Steps = [cut_off(Goal)]
    ;   append(Proof, Rest, Steps), Fewer is Most - 1, expl_first_proofs(Proofs, Fewer, Goal, Rest)
    ).
