% Aggregation by a specification: each solution gives a row, and the rows are then summarised.

% What aggregate_all/3 falls back on for the specifications that the machine does not fold itself.
'$aggregate_all'(Spec, Goal, Result) :-
    row_of(Spec, Row),
    findall(Row, Goal, Rows),
    summary(Spec, Rows, Result).

% aggregate_all(+Spec, ?Discriminator, :Goal, -Result): as aggregate_all/3, over solutions that differ in
% Discriminator.
aggregate_all(Spec, Discriminator, Goal, Result) :-
    row_of(Spec, Row),
    findall(Discriminator-Row, Goal, Found),
    sort(Found, Pairs),
    pairs_values(Pairs, Rows),
    summary(Spec, Rows, Result).

% aggregate(+Spec, :Goal, -Result): aggregates for each binding of Goal's free variables; fails if there is no
% solution.
aggregate(Spec, Goal, Result) :-
    row_of(Spec, Row),
    bagof(Row, Goal, Rows),
    summary(Spec, Rows, Result).

% aggregate(+Spec, ?Discriminator, :Goal, -Result): aggregates for each binding of Goal's free variables;
% fails if there is no solution.
aggregate(Spec, Discriminator, Goal, Result) :-
    row_of(Spec, Row),
    setof(Discriminator-Row, Goal, Pairs),
    pairs_values(Pairs, Rows),
    summary(Spec, Rows, Result).

row_of(Spec, Row) :-
    (   simple_row(Spec, Simple) -> Row = Simple
    ;   compound(Spec) -> Spec =.. [_|Specs], simple_rows(Specs, Cells), Row =.. [row|Cells]
    ;   domain_error(aggregate_template, Spec)
    ).

simple_rows([], []).
simple_rows([Spec|Specs], [Row|Rows]) :-
    (   simple_row(Spec, Row) -> simple_rows(Specs, Rows) ; domain_error(aggregate_template, Spec) ).

simple_row(Spec, _) :- var(Spec), instantiation_error(Spec).
simple_row(count, 1).
simple_row(sum(X), X).
simple_row(max(X), X).
simple_row(min(X), X).
simple_row(max(X, Witness), X-Witness).
simple_row(min(X, Witness), X-Witness).
simple_row(bag(X), X).
simple_row(set(X), X).

summary(Spec, Rows, Result) :-
    (   simple_row(Spec, _) -> simple_summary(Spec, Rows, Value)
    ;   Spec =.. [Name|Specs], column_summaries(Specs, 1, Rows, Values), Value =.. [Name|Values]
    ),
    Result = Value.

column_summaries([], _, _, []).
column_summaries([Spec|Specs], Index, Rows, [Value|Values]) :-
    column(Rows, Index, Column),
    simple_summary(Spec, Column, Value),
    Next is Index+1,
    column_summaries(Specs, Next, Rows, Values).

column([], _, []).
column([Row|Rows], Index, [Cell|Cells]) :- arg(Index, Row, Cell), column(Rows, Index, Cells).

simple_summary(count, Rows, Count) :- length(Rows, Count).
simple_summary(sum(_), Rows, Sum) :- sum_onto(Rows, 0, Sum).
simple_summary(max(_), [X|Xs], Max) :- First is X, max_onto(Xs, First, Max).
simple_summary(min(_), [X|Xs], Min) :- First is X, min_onto(Xs, First, Min).
simple_summary(max(_, _), [X-W|Rows], max(Max, Witness)) :-
    First is X, best_row(Rows, 1, First, W, Max, Witness).
simple_summary(min(_, _), [X-W|Rows], min(Min, Witness)) :-
    First is X, best_row(Rows, -1, First, W, Min, Witness).
simple_summary(bag(_), Rows, Rows).
simple_summary(set(_), Rows, Set) :- sort(Rows, Set).

best_row([], _, Best, Witness, Best, Witness).
best_row([X-W|Rows], Direction, Best0, Witness0, Best, Witness) :-
    Value is X,
    (   Direction > 0, Value > Best0 -> best_row(Rows, Direction, Value, W, Best, Witness)
    ;   Direction < 0, Value < Best0 -> best_row(Rows, Direction, Value, W, Best, Witness)
    ;   best_row(Rows, Direction, Best0, Witness0, Best, Witness)
    ).

% foreach(:Generator, :Goal): the conjunction of Goal for each solution of Generator.
foreach(Generator, Goal) :- instances(Generator, Goal, Goals), call_each(Goals).

% Term for each solution of Generator. Its variables that Generator lacks are shared by all the instances.
instances(Generator, Term, Instances) :-
    '$other_variables'(Term, Generator, Shared),
    copy_term_nat(Shared-Generator-Term, Fresh-Generator-Copy),
    findall(Fresh-Copy, Generator, Pairs),
    values_sharing(Pairs, Shared, Instances).

values_sharing([], _, []).
values_sharing([Key-Value|Pairs], Key, [Value|Values]) :- values_sharing(Pairs, Key, Values).

call_each([]).
call_each([Goal|Goals]) :- call(Goal), call_each(Goals).

% free_variables(+Goal, +Template, +Known, -Variables): adds to Known the variables of Goal that are free, as
% bagof/3 sees it.
free_variables(Term, Bound, Known, Variables) :-
    (   var(Term)
    ->  (   '$other_variables'(Term, Bound-Known, []) -> Variables = Known ; Variables = [Term|Known] )
    ;   ( Term = (\+ _) ; Term = not(_) ; atomic(Term) ) -> Variables = Known
    ;   Term = Local^Goal -> free_variables(Goal, Bound-Local, Known, Variables)
    ;   ( Term = setof(Local, Goal, List) ; Term = bagof(Local, Goal, List) )
    ->  free_variables(Goal-List, Bound-Local, Known, Variables)
    ;   Term =.. [_|Arguments], reverse(Arguments, Reversed), free_in_each(Reversed, Bound, Known, Variables)
    ).

free_in_each([], _, Variables, Variables).
free_in_each([Term|Terms], Bound, Known, Variables) :-
    free_variables(Term, Bound, Known, More),
    free_in_each(Terms, Bound, More, Variables).
