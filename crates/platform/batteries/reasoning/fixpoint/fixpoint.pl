%% Battery: fixpoint v1.0.0
%% Title: Bottom-up evaluation
%% Requires: (nothing)
%% Tags: datalog, recursion, negation
%% Description: Answers to left-recursive and cyclic rules by semi-naive saturation, with stratified negation and
%%   aggregation. Rules that keep making new terms or numbers do not end.

:- use_module(library(assoc)).

battery_module(fixpoint, '1.0.0', auto).

battery_export(fixpoint, 'fixpoint_solve/1',
    'fixpoint_solve(Goal) — each answer once, by round of derivation and in standard order within a round. Every \
predicate with a rule that Goal reaches is derived. A goal that has only facts gives its facts, and an undefined \
one fails.').
battery_export(fixpoint, 'fixpoint_solve/2',
    'fixpoint_solve(Goal, Derived) — the same, deriving only the listed Name/Arity and calling the rest as plain \
Prolog. A derived predicate must give ground answers, have no cut, and not depend on itself through a negation, \
a condition or an aggregation.').
battery_export(fixpoint, 'fixpoint_answers/2',
    'fixpoint_answers(Pattern, Answers) — all answers of fixpoint_solve/1, as a list.').
battery_export(fixpoint, 'fixpoint_answers/3',
    'fixpoint_answers(Pattern, Derived, Answers) — all answers of fixpoint_solve/2, as a list.').

fixpoint_solve(Goal) :- fixpoint_answers(Goal, Answers), member(Goal, Answers).

fixpoint_solve(Goal, Derived) :- fixpoint_answers(Goal, Derived, Answers), member(Goal, Answers).

fixpoint_answers(Pattern, Answers) :-
    fixpoint_compile(Pattern, Code),
    findall(Predicate, fixpoint_uses(Code, _, Predicate), Roots),
    fixpoint_reach(Roots, [], Derived),
    fixpoint_answers(Pattern, Derived, Answers).

fixpoint_answers(Pattern, Derived, Answers) :-
    fixpoint_compile(Pattern, Code),
    sort(Derived, Predicates),
    findall(Predicate-Rules, ( member(Predicate, Predicates), fixpoint_rules(Predicate, Rules) ), Program),
    empty_assoc(None),
    fixpoint_strata(Program, None, Store),
    findall(Pattern, fixpoint_run(Code, Store), Found),
    core_unique(Found, Answers).

fixpoint_error(Error) :- throw(error(Error, fixpoint_solve/1)).

% A body becomes and/2, or/2, if/3, not/1, gather/4 and goal/2. An aggregation gathers the solutions of its goal
% as rows, and is then called on those.
fixpoint_compile(Goal, Code) :-
    (   var(Goal) -> Code = goal(call/1, call(Goal))
    ;   \+ callable(Goal) -> fixpoint_error(type_error(callable, Goal))
    ;   fixpoint_control(Goal, Parts, Code, Codes) -> maplist(fixpoint_compile, Parts, Codes)
    ;   fixpoint_aggregation(Goal, Quantified, Again, Replacement)
    ->  term_variables(Quantified, Row),
        fixpoint_replace(Quantified, Inner, member(Row, Rows), Replacement),
        fixpoint_compile(Inner, InnerCode),
        Code = gather(Row, InnerCode, Rows, Again)
    ;   functor(Goal, Name, Arity), Code = goal(Name/Arity, Goal)
    ).

fixpoint_control((A, B), [A, B], and(X, Y), [X, Y]).
fixpoint_control((Either ; Or), [If, Then, Or], if(X, Y, Z), [X, Y, Z]) :- nonvar(Either), Either = (If -> Then).
fixpoint_control((A ; B), [A, B], or(X, Y), [X, Y]).
fixpoint_control((If -> Then), [If, Then, fail], if(X, Y, Z), [X, Y, Z]).
fixpoint_control(once(If), [If, true, fail], if(X, Y, Z), [X, Y, Z]).
fixpoint_control(call(A), [A, true], and(X, Y), [X, Y]).
fixpoint_control(\+ A, [A], not(X), [X]).
fixpoint_control(not(A), [A], not(X), [X]).
fixpoint_control(forall(A, B), [A, B], not(and(X, not(Y))), [X, Y]).
fixpoint_control(core_forall(A, B), [A, B], not(and(X, not(Y))), [X, Y]).

fixpoint_aggregation(Goal, Inner, Again, Replacement) :-
    Goal =.. [Name, Template, Inner, Result],
    memberchk(Name, [findall, bagof, setof, aggregate_all]),
    Again =.. [Name, Template, Replacement, Result].

fixpoint_replace(Quantified, Inner, New, Replacement) :-
    (   nonvar(Quantified), Quantified = Variable^Rest
    ->  Replacement = Variable^More, fixpoint_replace(Rest, Inner, New, More)
    ;   Inner = Quantified, Replacement = New
    ).

% How is positive, negation or aggregation.
fixpoint_uses(goal(Predicate, _), positive, Predicate).
fixpoint_uses(and(A, B), How, Predicate) :- member(Code, [A, B]), fixpoint_uses(Code, How, Predicate).
fixpoint_uses(or(A, B), How, Predicate) :- fixpoint_uses(and(A, B), How, Predicate).
fixpoint_uses(if(If, Then, Else), How, Predicate) :- fixpoint_uses(and(not(If), or(Then, Else)), How, Predicate).
fixpoint_uses(not(Code), negation, Predicate) :- fixpoint_uses(Code, _, Predicate).
fixpoint_uses(gather(_, Code, _, _), aggregation, Predicate) :- fixpoint_uses(Code, _, Predicate).

fixpoint_clause(Name/Arity, Head, Body) :-
    functor(Head, Name, Arity),
    current_predicate(Name/Arity),
    \+ predicate_property(Head, built_in),
    \+ predicate_property(Head, imported_from(_)),
    clause(Head, Body).

fixpoint_rules(Predicate, Rules) :-
    findall(Head-Code, ( fixpoint_clause(Predicate, Head, Body), fixpoint_compile(Body, Code) ), Rules).

fixpoint_rules_use(Rules, How, Predicate) :- member(_-Code, Rules), fixpoint_uses(Code, How, Predicate).

% The helpers of core need bound arguments, so they are always called.
fixpoint_reach([], Derived, Derived).
fixpoint_reach([Predicate|Predicates], Derived0, Derived) :-
    (   \+ memberchk(Predicate, Derived0),
        \+ ( Predicate = Name/_, atom_concat(core_, _, Name) ),
        \+ \+ ( fixpoint_clause(Predicate, _, Body), Body \== true )
    ->  fixpoint_rules(Predicate, Rules),
        setof(Used, How^fixpoint_rules_use(Rules, How, Used), Called),
        append(Called, Predicates, Next),
        fixpoint_reach(Next, [Predicate|Derived0], Derived)
    ;   fixpoint_reach(Predicates, Derived0, Derived)
    ).

% A stratum is every predicate that need not wait for one that is still incomplete.
fixpoint_strata(Program, Store0, Store) :-
    (   Program == []
    ->  Store = Store0
    ;   member(_-Rules, Program), fixpoint_rules_use(Rules, _, !/0)
    ->  fixpoint_error(representation_error(fixpoint_cut_in_derived_unsupported))
    ;   core_include(fixpoint_waits(Program, strictly), Program, Blocked),
        fixpoint_postpone(Blocked, Program, Stratum, Later),
        ( Stratum == [] -> fixpoint_refuse(Program) ; true ),
        fixpoint_saturate(Stratum, Store0, Store1),
        fixpoint_strata(Later, Store1, Store)
    ).

fixpoint_waits(For, Kind, _-Rules) :-
    fixpoint_rules_use(Rules, How, Predicate),
    ( Kind == strictly -> How \== positive ; true ),
    memberchk(Predicate-_, For).

fixpoint_postpone(Blocked, Program, Stratum, Later) :-
    (   Blocked == []
    ->  Stratum = Program, Later = []
    ;   core_exclude(fixpoint_among(Blocked), Program, Others),
        core_include(fixpoint_waits(Blocked, at_all), Others, More),
        append(Blocked, Rest, Later),
        fixpoint_postpone(More, Others, Stratum, Rest)
    ).

fixpoint_among(Program, Predicate-_) :- memberchk(Predicate-_, Program).

fixpoint_refuse(Program) :-
    (   member(_-Rules, Program), fixpoint_rules_use(Rules, negation, Predicate), memberchk(Predicate-_, Program)
    ->  fixpoint_error(representation_error(fixpoint_negation_over_derived_unsupported))
    ;   fixpoint_error(representation_error(fixpoint_aggregation_over_derived_unsupported))
    ).

% After the first round, a rule runs only on a fact that the round before found.
fixpoint_saturate(Stratum, Store0, Store) :-
    core_foldl(fixpoint_open, Stratum, Store0, Store1),
    findall(Head, ( member(_-Rules, Stratum), member(Head-Code, Rules), fixpoint_run(Code, Store1) ), Found),
    findall(trigger(Fact, Rest, Head),
            ( member(_-Rules, Stratum), member(Head-Code, Rules), fixpoint_trigger(Code, Stratum, Fact, Rest) ),
            Triggers),
    fixpoint_rounds(Found, Triggers, Store1, Store).

fixpoint_rounds(Found, Triggers, Store0, Store) :-
    sort(Found, Sorted),
    fixpoint_add(Sorted, New, Store0, Store1),
    (   New == []
    ->  Store = Store1
    ;   findall(Head,
                ( member(trigger(Fact, Code, Head), Triggers), member(Fact, New), fixpoint_run(Code, Store1) ),
                Next),
        fixpoint_rounds(Next, Triggers, Store1, Store)
    ).

% Rest is what must hold beside Fact. Under a condition, Fact binds nothing until the condition has been decided.
fixpoint_trigger(goal(Predicate, Fact), Stratum, Fact, done) :- memberchk(Predicate-_, Stratum).
fixpoint_trigger(and(A, B), Stratum, Fact, and(Rest, B)) :- fixpoint_trigger(A, Stratum, Fact, Rest).
fixpoint_trigger(and(A, B), Stratum, Fact, and(A, Rest)) :- fixpoint_trigger(B, Stratum, Fact, Rest).
fixpoint_trigger(or(A, B), Stratum, Fact, Rest) :- member(Code, [A, B]), fixpoint_trigger(Code, Stratum, Fact, Rest).
fixpoint_trigger(if(If, Then, Else), Stratum, Fact, Code) :-
    Branch = and(goal((=)/2, Own = Fact), Rest),
    (   fixpoint_trigger(Then, Stratum, Own, Rest), Code = if(If, Branch, not(done))
    ;   fixpoint_trigger(Else, Stratum, Own, Rest), Code = and(not(If), Branch)
    ).

% The store maps a derived predicate to table(Set, Facts, Indexes), with an index on each argument.
% Lists of facts are newest first.
fixpoint_open(Name/Arity-_, Store0, Store) :-
    empty_assoc(None),
    findall(None, core_between(1, Arity, _), Indexes),
    put_assoc(Name/Arity, Store0, table(None, [], Indexes), Store).

fixpoint_add([], [], Store, Store).
fixpoint_add([Fact|Facts], New, Store0, Store) :-
    functor(Fact, Name, Arity),
    ( ground(Fact) -> true ; fixpoint_error(domain_error(ground_answer, Fact)) ),
    get_assoc(Name/Arity, Store0, table(Set0, All, Indexes0)),
    (   get_assoc(Fact, Set0, _)
    ->  New = Rest, Store1 = Store0
    ;   New = [Fact|Rest],
        put_assoc(Fact, Set0, true, Set),
        Fact =.. [_|Arguments],
        maplist(fixpoint_index(Fact), Arguments, Indexes0, Indexes),
        put_assoc(Name/Arity, Store0, table(Set, [Fact|All], Indexes), Store1)
    ),
    fixpoint_add(Facts, Rest, Store1, Store).

fixpoint_index(Fact, Key, Index0, Index) :-
    ( get_assoc(Key, Index0, Facts) -> true ; Facts = [] ),
    put_assoc(Key, Index0, [Fact|Facts], Index).

fixpoint_run(done, _).
fixpoint_run(and(A, B), Store) :- fixpoint_run(A, Store), fixpoint_run(B, Store).
fixpoint_run(or(A, B), Store) :- fixpoint_run(A, Store) ; fixpoint_run(B, Store).
fixpoint_run(if(If, Then, Else), Store) :-
    ( fixpoint_run(If, Store) -> fixpoint_run(Then, Store) ; fixpoint_run(Else, Store) ).
fixpoint_run(not(Code), Store) :- \+ fixpoint_run(Code, Store).
fixpoint_run(gather(Row, Code, Rows, Again), Store) :- findall(Row, fixpoint_run(Code, Store), Rows), call(Again).
fixpoint_run(goal(Predicate, Goal), Store) :-
    (   get_assoc(Predicate, Store, Table)
    ->  fixpoint_lookup(Table, Goal)
    ;   catch(Goal, error(existence_error(procedure, Predicate), _), fail)
    ).

fixpoint_lookup(table(Set, All, Indexes), Goal) :-
    (   ground(Goal)
    ->  get_assoc(Goal, Set, _)
    ;   Goal =.. [_|Arguments],
        fixpoint_narrow(Arguments, Indexes, All, Newest),
        reverse(Newest, Facts),
        member(Goal, Facts)
    ).

fixpoint_narrow([], [], All, All).
fixpoint_narrow([Key|Keys], [Index|Indexes], All, Facts) :-
    ( ground(Key) -> get_assoc(Key, Index, Facts) ; fixpoint_narrow(Keys, Indexes, All, Facts) ).
