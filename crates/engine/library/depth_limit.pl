% A bound on the depth of a proof. The machine keeps no depth, so the program's clauses are interpreted here.

% call_with_depth_limit(:Goal, +Limit, -Depth): calls Goal, failing the calls deeper than Limit. Depth is the
% deepest reached, or depth_limit_exceeded.
call_with_depth_limit(Goal, Limit, Depth) :-
    must_be(integer, Limit),
    duplicate_term(depths(Limit, 0), Depths),
    (   cuttable(within(Goal, 1, Depths)),
        arg(2, Depths, Deepest),
        Depth is max(1, Deepest)
    ;   arg(2, Depths, Deepest), Deepest > Limit, Depth = depth_limit_exceeded
    ).

% Backtracking into a cut throws to here.
cuttable(Job) :- catch(interpret(Job), '$cut', fail).

interpret(within(Goal, Level, Depths)) :- within(Goal, Level, Depths).
interpret(clauses(Head, Level, Depths)) :- clause(Head, Body), within(Body, Level, Depths).

within(Goal, Level, Depths) :-
    (   var(Goal) -> instantiation_error(Goal)
    ;   Goal = true -> true
    ;   Goal = ! -> ( true ; throw('$cut') )
    ;   Goal = (A, B) -> within(A, Level, Depths), within(B, Level, Depths)
    ;   Goal = (Either ; Or), nonvar(Either), Either = (If -> Then)
    ->  (   cuttable(within(If, Level, Depths)) -> within(Then, Level, Depths) ; within(Or, Level, Depths) )
    ;   Goal = (Either ; Or), nonvar(Either), Either = (If *-> Then)
    ->  (   cuttable(within(If, Level, Depths)) *-> within(Then, Level, Depths) ; within(Or, Level, Depths) )
    ;   Goal = (Either ; Or) -> ( within(Either, Level, Depths) ; within(Or, Level, Depths) )
    ;   ( Goal = (_ -> _) ; Goal = (_ *-> _) ) -> within((Goal ; fail), Level, Depths)
    ;   ( Goal = (\+ A) ; Goal = not(A) ) -> \+ cuttable(within(A, Level, Depths))
    ;   Goal = once(A) -> within((A -> true), Level, Depths)
    ;   Goal = forall(A, B) -> within(\+ (A, \+ B), Level, Depths)
    ;   Goal = findall(Template, A, List) -> findall(Template, cuttable(within(A, Level, Depths)), List)
    ;   Goal =.. [call, Closure|Arguments]
    ->  extend_goal(Closure, Arguments, Called), cuttable(within(Called, Level, Depths))
    ;   reach_level(Level, Depths),
        (   is_interpretable(Goal) -> Next is Level+1, cuttable(clauses(Goal, Next, Depths)) ; call(Goal) )
    ).

reach_level(Level, Depths) :-
    Depths = depths(Limit, Deepest),
    (   Level > Deepest -> nb_setarg(2, Depths, Level) ; true ),
    Level =< Limit.

is_interpretable(Goal) :-
    functor(Goal, Name, Arity),
    current_predicate(Name/Arity),
    \+ predicate_property(Goal, tabled),
    \+ predicate_property(Goal, ssu).
